title: Linear Classifiers
author: the lincls authors
copyright: "2027"
only_build_toc_files: true

execute:
  execute_notebooks: force # The stored outputs are stills; the page needs every slider position.
  timeout: 600

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  use_multitoc_numbering: true

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false # Its class needs a 1.4 GB package, and numbers the preface.
  latex_documents:
    targetname: linear-classifiers.tex

sphinx:
  extra_extensions:
    - sphinx_proof
    - sphinx_exercise
    - sphinx-mathjax-offline
    - sphinx.ext.viewcode
  local_extensions:
    tools.links.extension: .
    captions: tools/sphinx_extensions
    downloads: tools/sphinx_extensions
    exercises: tools/sphinx_extensions
    folds: tools/sphinx_extensions
    labels: tools/sphinx_extensions
    offline_site: tools/sphinx_extensions
    live_figures: tools/sphinx_extensions
    parts: tools/sphinx_extensions
    previews: tools/sphinx_extensions
    printed_edition: tools/sphinx_extensions
    reference: tools/sphinx_extensions
    russian: tools/sphinx_extensions
    search: tools/sphinx_extensions
  recursive_update: true
  config:
    include_patterns: ["book/**", "exercises/*.ipynb"]
    html_static_path: [book/_static]
    templates_path: [book/_templates]
    html_css_files: [type.css, frame.css, book.css]
    html_js_files: [formulas.js, page.js]
    html_secnumber_suffix: "\u2002" # An en space.
    mathjax3_config: {options: {enableMenu: false}} # It would make every formula a tab stop.
    html_domain_indices: false # Lists of internal labels, to which nothing links.
    html_title: Linear Classifiers
    html_context: {default_mode: auto}
    copybutton_prompt_text: '>>> |\.\.\. ?' # Of an example, only the code is copied.
    copybutton_prompt_is_regexp: true
    default_role: code # What `name` means in a docstring.
    add_module_names: false
    autodoc_default_options: {members: true}
    autodoc_inherit_docstrings: false
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    toc_object_entries_show_parents: hide
    latex_additional_files: [tools/paper.sty]
    latex_domain_indices: false
    latex_table_style: [booktabs]
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      figure_align: "!htb"
      extraclassoptions: openany,oneside
      printindex: ""
      fncychap: ""
      sphinxsetup: hmargin=2.9cm, vmargin=2.7cm, verbatimforcewraps
      fvset: \fvset{fontsize=\footnotesize}
      fontpkg: "" # paper.sty chooses them.
      preamble: \usepackage{paper}
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_render_markdown_format: myst
    nb_merge_streams: true
