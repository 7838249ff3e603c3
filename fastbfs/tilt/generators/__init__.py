"""Making boards: at random, by answer, and to defeat wrong programs."""
