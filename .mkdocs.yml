# mkdocs serve --config-file .mkdocs.yml
site_name: nialg
theme:
  name: readthedocs
  highlightjs: false # it loads from another host; Pygments colours the code instead
  navigation_depth: 2
extra_css: [site.css]
use_directory_urls: false
hooks: [docs/hooks.py, docs/lessons.py]
exclude_docs: |
  /hooks.py
  /lessons.py
  __pycache__/
nav:
  - Tutorial: tutorial.md
  - "Guides: checks in scripts":
      - guides/claims.md
      - guides/equations.md
      - guides/capture.md
      - guides/proved-rules.md
      - guides/observed-rules.md
      - guides/network-checks.md
      - guides/boxes.md
      - guides/explorer.md
      - guides/certificates.md
  - "Guides: testing theorems":
      - guides/property-tests.md
      - guides/all-codes.md
  - "Guides: teaching":
      - guides/teaching.md
      - guides/ideals.md
      - guides/convexity.md
      - guides/invariants.md
      - guides/layer-algebra.md
  - Reference:
      - reference/glossary.md
      - reference/api.md
      - reference/commands.md
      - reference/notation.md
      - reference/models.md
      - reference/model-files.md
      - reference/data-files.md
      - reference/saved-files.md
      - reference/certificates.md
      - reference/limits.md
      - changelog.md
  - How it works:
      - architecture.md
      - methods/algebra.md
      - methods/checks.md
      - methods/boxes.md
      - departures.md
      - figures.md
      - methods/sources.md
      - contributing.md
validation:
  anchors: warn
  omitted_files: warn
markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      slugify: !!python/name:markdown.extensions.toc.slugify_unicode
plugins:
  - search
  - autorefs
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
