format: jb-book
root: book/index
parts:
  - chapters:
      - file: book/preface
  - caption: I. Learning from margins
    numbered: 2
    chapters:
      - file: book/01_margins
      - file: book/02_losses
      - file: book/03_stochastic_gradient
      - file: book/04_novikoff
      - file: book/05_making_sg_work
  - caption: II. Regularization
    numbered: 2
    chapters:
      - file: book/06_overfitting
      - file: book/07_likelihood
      - file: book/08_sparsity
  - caption: III. Judging a classifier
    numbered: 2
    chapters:
      - file: book/09_thresholds
      - file: book/10_roc
      - file: book/11_precision_recall
      - file: book/12_maximizing_auc
      - file: book/13_case_study
  - caption: IV. Further afield
    numbered: 2
    chapters:
      - file: book/14_kernels
      - file: book/15_calibration
      - file: book/16_many_classes
  - caption: Exercises
    chapters:
      - glob: exercises/*
  - caption: Appendices
    chapters:
      - file: book/notation
      - file: book/glossary
      - file: book/pitfalls
      - file: book/numpy
      - file: book/scikit_learn
      - file: book/data
      - file: book/api
        sections:
          - file: book/api/models
          - file: book/api/sg
          - file: book/api/estimator
          - file: book/api/metrics
          - file: book/api/helpers
      - file: book/bibliography
