"""Outside programs that the steps drive: Wine, Java and compilers."""
