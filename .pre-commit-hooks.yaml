- id: agent-modes
  name: agent-modes check
  description: Finds mistakes in modes files.
  entry: agent-modes check
  language: python
  files: (^|/)(\.roomodes|\.kilocodemodes|custom_modes\.(yaml|json))$
