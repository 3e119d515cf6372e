---
name: Concept
description: Have Slipway turn an idea into a pull request.
labels:
  - slipway
body:
  - type: textarea
    id: concept
    attributes:
      label: Concept
      description: |-
        What should exist, and for whom? One sentence gets you a PRD to
        approve; a full spec goes straight to a plan. Name any file in the
        repository that holds facts to use, such as prices or copy.
    validations:
      required: true
