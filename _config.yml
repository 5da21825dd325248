title: "Boltzmann Learning"
author: The Boltzmann Learning authors
logo: book/_static/logo.svg

only_build_toc_files: true
# only_build_toc_files misses hidden folders, and would execute the notebooks inside .venv.
exclude_patterns: [".*", ".*/**", venv, _build, "**.ipynb_checkpoints"]

execute:
  execute_notebooks: cache # which book/_ext/execution.py fills before the pages are read
  timeout: 600
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  favicon: book/_static/logo.svg
  use_multitoc_numbering: false

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents:
    targetname: boltzmann-learning.tex

repository:
  # The book's address on GitHub. Setting it adds the Colab and Binder buttons: docs/publishing.md.
  url: ""

bibtex_bibfiles: [book/references.bib]

sphinx:
  local_extensions:
    book._ext: .
  recursive_update: true
  config:
    # Set this for a classroom with no internet: the site then holds Pyodide. See docs/publishing.md.
    carry_python: false
    # In place of Jupyter Book's list, whose sphinx_thebe throws an error on every page.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx.ext.mathjax
      - sphinx-mathjax-offline
      - sphinxcontrib.bibtex
      - book._ext
    project: Boltzmann Learning
    language: en
    myst_heading_anchors: 4
    strip_signature_backslash: true # or the reference loses the last underscore of `classes_`
    bibtex_reference_style: author_year
    bibtex_cite_id: "{key}"
    default_role: code
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_google_docstring: false
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    nb_merge_streams: true
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide code
    mathjax3_config:
      chtml:
        matchFontHeight: false # a formula in a closed <details> cannot be measured
        scale: 1.06
      tex:
        packages: { "[-]": [noundefined] } # so that an unknown command is an error
    latex_additional_files: [book/_ext/print.sty]
    latex_domain_indices: false
    latex_use_xindy: false
    latex_table_style: [booktabs]
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      fontpkg: ""
      fncychap: ""
      makeindex: ""
      printindex: ""
      extraclassoptions: openany
      sphinxsetup: hmargin=24mm, vmargin=27mm
      preamble: \usepackage{print}
    html_static_path: [book/_static]
    html_css_files: [theme.css, chapter.css, figures.css, running.css, search.css]
    templates_path: [book/_ext/templates]
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: [] # or the sidebar's button is dead
      logo:
        text: Boltzmann Learning
        alt_text: ""
      use_fullscreen_button: false
      footer_content_items: [extra-footer.html]
      extra_footer: "© The Boltzmann Learning authors. Text and figures: CC BY 4.0. Code: MIT."
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
