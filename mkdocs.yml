site_name: stud-env
site_description: Seven Card Stud as a reinforcement-learning environment
use_directory_urls: false
hooks: [scripts/site_hooks.py]
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, search.highlight]

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents]
          options:
            extensions: [scripts/site_hooks.py:Doctests]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            separate_signature: true
            show_signature_annotations: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_"]
            docstring_options: {warn_missing_types: false, returns_multiple_items: false, returns_named_value: false}

nav:
  - Home: index.md
  - Start:
      - tutorial.md
      - glossary.md
  - The game:
      - environment.md
      - text.md
      - matches.md
      - rules.md
  - Learning:
      - training.md
      - your-algorithm.md
      - language-models.md
      - benchmark.md
      - integrations.md
      - openspiel.md
  - Measuring:
      - evaluation.md
      - exploitability.md
      - measurements.md
  - Search and play:
      - ranges.md
      - solver.md
      - advice.md
      - playing.md
      - hand-histories.md
  - API reference:
      - api/environment.md
      - api/histories-and-ranges.md
      - api/agents.md
  - The project:
      - architecture.md
      - Changelog: repository/CHANGELOG.md
