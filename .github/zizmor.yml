rules:
  # It asks for `uses: $/PATH`, which actionlint 1.7.12 refuses.
  self-repository:
    disable: true
