"""Machine code for SIMD lanes, written from Python through LLVM. It knows nothing of bandits."""
