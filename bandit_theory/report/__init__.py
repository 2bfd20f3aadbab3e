"""From verdicts to Markdown, HTML and figures."""
