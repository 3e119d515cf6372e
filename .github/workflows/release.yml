# Tags the version in package.json. The tag's commit adds the built Action, which no branch holds.
name: Release

on: workflow_dispatch

permissions: {}

concurrency: release

jobs:
  release:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write # push the tag and create the release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
          package-manager-cache: false
      - run: npm ci
      - run: npm run lint && npm run typecheck && npm test
      - run: npm pack
      - name: Tag and release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          tag="v$(jq -r .version package.json)"
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git add --force action/action.yml action/dist
          git commit --message "Build the Action for $tag"
          git tag "$tag"
          git -c credential.helper='!gh auth git-credential' push origin "refs/tags/$tag"
          gh release create "$tag" slipway-*.tgz --verify-tag --generate-notes \
            --notes "To refer to this Action: \`slipway init --action $GITHUB_REPOSITORY/action@$(git rev-parse HEAD)\`"
