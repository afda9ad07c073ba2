site_name: clustercoref
site_description: Coreference resolution as reinforcement-learned clustering
strict: true
use_directory_urls: false  # so that the built pages also open from the disk

exclude_docs: /hooks/
not_in_nav: /repository/
hooks:
  - docs/hooks/api_pages.py
  - docs/hooks/repository_links.py

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the reader's own fonts, so that a page fetches nothing from elsewhere
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - awesome-nav  # reads docs/.nav.yml
  - mkdocstrings:
      handlers:
        python:
          paths: [build/assembled]
          options:
            docstring_options: {warn_missing_types: false}
            extensions: [docs/hooks/api_members.py]
            filters: ["!^_"]
            members_order: source
            separate_signature: true
            show_if_no_docstring: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
