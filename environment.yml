# The same packages as `make` installs: pyproject.toml lists them and requirements.lock pins them.
name: arrayaudit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - make
  - pip:
      - --constraint requirements.lock
      - --editable .[test]
