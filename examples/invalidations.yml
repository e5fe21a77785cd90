# Copy to .github/workflows/invalidations.yml, and put in the repository that you got snoopcollapse from.
name: Invalidations
on:
  pull_request:
  push:
    branches: [main] # fills the cache that every pull request starts from
jobs:
  invalidations:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      # These two are for the last step. Only a private repository needs `actions`.
      security-events: write
      actions: read
    steps:
      - uses: actions/checkout@v7
      - uses: julia-actions/setup-julia@v3
        with:
          version: "1"
      # Keeps the precompiled recorder, and your dependencies.
      - uses: julia-actions/cache@v3
        with:
          delete-old-caches: false # which would need a token that can write
      - uses: OWNER/snoopcollapse@main
        with:
          sarif: invalidations.sarif
      # Shows the findings on the changed lines. Delete it if the repository has no code scanning.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('invalidations.sarif') != '' }}
        with:
          sarif_file: invalidations.sarif
