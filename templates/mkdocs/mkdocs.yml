# The settings of every site that reportgen builds. A build adds the title, the navigation and the reports' assets.
theme:
  name: material
  custom_dir: overrides
  font: false
  favicon: assets/images/matrix.svg
  icon:
    logo: material/view-grid
  features: [navigation.sections, navigation.footer, navigation.top, search.highlight, toc.follow, toc.integrate]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

# Links and search work from disk, and nothing comes from the network.
use_directory_urls: false
plugins: [search, offline]
extra:
  generator: false
  polyfills: [assets/javascripts/iframe-worker.js]
extra_css: [assets/stylesheets/theme.css]

# Source maps would be much of a small site.
exclude_docs: |
  /assets/**/*.map

strict: true
validation:
  anchors: warn
  unrecognized_links: warn

markdown_extensions:
  admonition: {}
  attr_list: {}
  footnotes: {}
  md_in_html: {}
  tables: {}
  pymdownx.details: {}
