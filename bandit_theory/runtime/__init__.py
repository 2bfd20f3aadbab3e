"""What every layer needs from the machine: errors, files and worker processes."""
