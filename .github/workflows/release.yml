name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  archive:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Test
        run: cargo test --workspace --locked && .ci/licences

      - name: Pack, and play the demo from the archive
        run: |
          archive="$(packaging/archive)"
          echo "ARCHIVE=$archive" >>"$GITHUB_ENV"
          cd "$RUNNER_TEMP"
          tar -xzf "$archive" --strip-components=1
          ./harness demo

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" "$ARCHIVE" --notes-file CHANGELOG.md
