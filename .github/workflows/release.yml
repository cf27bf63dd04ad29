# scripts/release.py makes every decision. docs/dev/releases.md describes the jobs.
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
        description: Patterns for the names of the targets. Leave it empty for the recommended ones.
        type: string

permissions: {}

concurrency:
  group: release-${{ inputs.tag || github.ref_name }}

defaults:
  run:
    shell: bash

jobs:
  # The publisher checks this too. Here it spares hours of builds.
  tag:
    name: Tag
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          sparse-checkout: scripts/releasing
      - if: ${{ inputs.tag }}
        run: >-
          python3 -S -m releasing.publish --tag="$TAG" --commit="$GITHUB_SHA"
          --repository="$GITHUB_REPOSITORY" --web="$GITHUB_SERVER_URL"
        env:
          GH_TOKEN: ${{ github.token }}
          PYTHONPATH: scripts
          TAG: ${{ inputs.tag }}

  targets:
    name: Targets
    needs: tag
    permissions:
      contents: read
    uses: ./.github/workflows/plan.yml
    with:
      only: ${{ inputs.only || '' }}

  collect:
    name: Collect
    needs: [tag, targets]
    # The script decides which failures of targets stop the release.
    if: ${{ !cancelled() && needs.tag.result == 'success' }}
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
          pattern: target-*-verified
          path: artifacts
      - run: nox -s release -- collect artifacts --only="$ONLY" --out release
        env:
          ONLY: ${{ inputs.only || '' }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: release
          path: release
          compression-level: 0
          if-no-files-found: error
          overwrite: true
          retention-days: 7

  # The only job that can write. It runs scripts/releasing/publish.py, which needs only gh.
  publish:
    name: Publish
    needs: collect
    if: ${{ !cancelled() && needs.collect.result == 'success' && (github.event_name == 'push' || inputs.tag) }}
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    permissions:
      actions: read # to fetch the bundles, one at a time
      contents: write # to create the release
      id-token: write # to sign the attestation
      attestations: write # to store it
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          sparse-checkout: scripts/releasing
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
          path: release
      # A private repository has attestations only on GitHub Enterprise Cloud.
      - id: attest
        if: ${{ !github.event.repository.private || vars.OPLINK_ATTEST == 'true' }}
        uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-checksums: release/assets/SHA256SUMS
      - if: ${{ steps.attest.outcome == 'success' }}
        run: cp "$ATTESTATION" release/assets/provenance.sigstore.json
        env:
          ATTESTATION: ${{ steps.attest.outputs.bundle-path }}
      - run: >-
          python3 -S -m releasing.publish release --tag="$TAG" --commit="$GITHUB_SHA"
          --repository="$GITHUB_REPOSITORY" --run="$GITHUB_RUN_ID" --web="$GITHUB_SERVER_URL"
        env:
          GH_TOKEN: ${{ github.token }}
          PYTHONPATH: scripts
          TAG: ${{ inputs.tag || github.ref_name }}
