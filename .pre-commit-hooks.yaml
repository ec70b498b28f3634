- id: derive-verify
  name: derive verify
  description: Refuse a commit whose documents hold a formula that is refuted.
  entry: derive verify
  args: [--fail-on, refuted]
  language: python
  files: (?i)\.(tex|ltx|latex|rnw|md|markdown|qmd|rmd|ipynb)$
  require_serial: true
