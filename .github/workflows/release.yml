# A tag such as v0.1.0 makes a draft release, with binaries and the npm packages.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # Built in an older system, so that the binary needs no newer a glibc than most have.
          - { platform: linux-x64, runner: ubuntu-24.04, container: 'rust:1.95-bullseye' }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: 'rust:1.95-bullseye' }
          - { platform: darwin-arm64, runner: macos-latest }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95
      - run: cargo build --release --locked --config 'profile.release.strip=true'
      - name: Check that the tag is this version
        shell: bash
        run: test "$(target/release/testwright --version)" = "testwright ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/release/testwright

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Pack
        run: |
          mkdir assets
          binaries=()
          for folder in built/*; do
            platform=$(basename "$folder")
            chmod +x "$folder/testwright"
            cp LICENSE "$folder"
            tar -czf "assets/testwright-$platform.tar.gz" -C "$folder" testwright LICENSE
            binaries+=("$platform=$folder/testwright")
          done
          node release/npm/pack.js assets "${binaries[@]}"
          (cd assets && sha256sum -- *gz >SHA256SUMS)
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes assets/*
        env:
          GH_TOKEN: ${{ github.token }}
