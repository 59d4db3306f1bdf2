name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  standalone:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: windows-latest
            program: dist/wormsight/wormsight.exe
            pack: cd dist && 7z a ../wormsight-windows.zip wormsight
          - os: macos-latest
            program: dist/wormsight.app/Contents/MacOS/wormsight
            pack: ditto -c -k --keepParent dist/wormsight.app wormsight-macos.zip
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python -m pip install ".[app,train]" pyinstaller
      - run: python -m PyInstaller --noconfirm packaging/wormsight.spec
      - name: Run the whole job with the built program
        run: ${{ matrix.program }} demo --out demo-results && test -s demo-results/report.html
      - name: See that an error is printed
        run: (${{ matrix.program }} analyze nowhere || true) 2>&1 | grep Error
      - run: ${{ matrix.pack }}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: wormsight-*.zip

  draft:
    if: github.ref_type == 'tag'
    needs: standalone
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Make a draft, to be published once a person has opened each build
        run: gh release create "$GITHUB_REF_NAME" wormsight-*.zip --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
