# scripts/release.py makes every decision. docs/releases.md describes the jobs.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      tag:
        description: The tag to publish. Leave it empty to build and verify only.
        type: string
      only:
        description: A pattern for the names of the targets.
        type: string
        default: "*"

permissions: {}

concurrency:
  group: release-${{ inputs.tag || github.ref_name }}

defaults:
  run:
    shell: bash

env:
  ONLY: ${{ inputs.only || '*' }}

jobs:
  plan:
    name: Plan
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      batches: ${{ steps.plan.outputs.batches }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: plan
        run: nox -s release -- plan --only="$ONLY" --output "$GITHUB_OUTPUT"

  targets:
    name: ${{ matrix.title }}
    needs: plan
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.batches) }}
    uses: ./.github/workflows/targets.yml
    with:
      jobs: ${{ toJSON(matrix.jobs) }}

  collect:
    name: Collect
    needs: targets
    # The script decides which failures stop the release.
    if: ${{ !cancelled() && needs.targets.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: target-*
          path: artifacts
      - run: nox -s release -- collect artifacts --only="$ONLY" --out release
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: release
          path: release
          compression-level: 0
          if-no-files-found: error
          overwrite: true

  # The only job that can write. It runs nothing from the repository or from a package index.
  publish:
    name: Publish
    needs: collect
    if: ${{ !cancelled() && needs.collect.result == 'success' && (github.event_name == 'push' || inputs.tag) }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write # to create the release
      id-token: write # to sign the attestation
      attestations: write # to store it
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
          path: release
      - id: attest
        uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-checksums: release/assets/SHA256SUMS
      - run: cp "$ATTESTATION" release/assets/provenance.sigstore.json
        env:
          ATTESTATION: ${{ steps.attest.outputs.bundle-path }}
      - run: >-
          gh release create --target "$GITHUB_SHA" --title "$TAG" --notes-file release/notes.md
          -- "$TAG" release/assets/*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ inputs.tag || github.ref_name }}
