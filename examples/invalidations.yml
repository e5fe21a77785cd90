# Copy to .github/workflows/invalidations.yml, and put in the repository that you got snoopcollapse from.
name: Invalidations
on: pull_request
permissions:
  contents: read
jobs:
  invalidations:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: julia-actions/setup-julia@v2
        with:
          version: "1"
      - uses: OWNER/snoopcollapse@main
