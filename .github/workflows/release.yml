# Builds the wheels and archives. For a version tag, it attaches them to a draft release, which a person then publishes.
# It uploads nothing to a package registry.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

concurrency: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build for ${{ matrix.processor }}
    strategy:
      fail-fast: false
      matrix:
        # A wheel needs a C library as new as its builder's, so these are the oldest runners. GitHub retires them in
        # April 2027, and a move to 24.04 raises the C library that users need from glibc 2.35 to 2.39.
        include:
          - {processor: x86_64, runner: ubuntu-22.04, optional: false}
          # Scree has not been tested on Arm. If this job fails, the release is drafted without its files.
          - {processor: aarch64, runner: ubuntu-22.04-arm, optional: true}
    runs-on: ${{ matrix.runner }}
    continue-on-error: ${{ matrix.optional }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          # scripts/release installs from this checkout's git URL, and Cargo cannot fetch from a shallow clone.
          fetch-depth: 0
          persist-credentials: false

      - name: Check that the tag is the version in Cargo.toml
        if: github.ref_type == 'tag'
        run: |
          version=$(sed -n '0,/^version = "\(.*\)"$/s//\1/p' Cargo.toml)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error file=Cargo.toml::The tag is $GITHUB_REF_NAME, but Cargo.toml has version $version"
            exit 1
          fi

      - name: Install Rust
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          rustup default stable

      - name: Build the wheel and the archive
        id: build
        run: |
          scripts/release
          wheels=(target/dist/*.whl)
          echo "wheel=${wheels[0]}" >>"$GITHUB_OUTPUT"

      - name: Check the example scenes with the new wheel
        uses: ./
        with:
          install: ${{ steps.build.outputs.wheel }}
          scenes: scenes
          artifact: failed-check-${{ matrix.processor }}

      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.processor }}
          path: |
            target/dist/*.whl
            target/dist/*.tar.gz
          if-no-files-found: error

  gather:
    name: Gather the files and their checksums
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions: {}
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist

      - name: Write SHA256SUMS
        working-directory: dist
        run: sha256sum -- *.whl *.tar.gz | tee SHA256SUMS

      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist

  # Only this job may write to the repository, and it runs none of the repository's code.
  draft:
    name: Draft the release
    if: github.ref_type == 'tag'
    needs: gather
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist

      - name: Attach the files to a draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          tag=$GITHUB_REF_NAME
          notes="Wheels and archives for Linux, which need a Vulkan driver such as lavapipe."
          if compgen -G 'dist/*aarch64*' >/dev/null; then
            notes+=" The aarch64 files passed the checks of the release workflow, but the test suite has run only on x86-64."
          fi
          case $(gh release view "$tag" --json isDraft --jq .isDraft || true) in
            true) gh release upload "$tag" dist/* --clobber ;;
            false) echo "::error::$tag has been published, so its files are left as they are" && exit 1 ;;
            *) gh release create "$tag" dist/* --draft --verify-tag --title "Scree ${tag#v}" --notes "$notes" ;;
          esac
