# Copy to .github/workflows/harness.yml. Set the repository variables HARNESS_REPOSITORY and
# HARNESS_REVISION to the git URL and the commit of the Harness that you trust.
name: Harness

on:
  pull_request:
    # `edited` covers a change of base branch.
    types: [opened, synchronize, reopened, edited]

permissions:
  contents: read

jobs:
  covered:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/harness
          key: harness-${{ runner.os }}-${{ vars.HARNESS_REVISION }}

      - name: Install Harness
        if: steps.cache.outputs.cache-hit != 'true'
        working-directory: ${{ runner.temp }}
        env:
          REPOSITORY: ${{ vars.HARNESS_REPOSITORY }}
          REVISION: ${{ vars.HARNESS_REVISION }}
        run: cargo install --locked --git "$REPOSITORY" --rev "$REVISION" gated-harness-cli

      # Install here whatever the project's checks need.

      - name: Check the change
        env:
          BASE: ${{ github.base_ref }}
        run: harness ci --base "origin/$BASE"
