# Paths are relative to the lectures.
search: false
warning: true  # a fit's warning is the point of several slides
format:
  revealjs:
    theme: [default, ../../slides.scss]
    include-after-body: ../../slides.html
    html-math-method: {method: katex, url: ../../katex/}
    width: 1280
    height: 720
    margin: 0.08
    slide-number: c/t
    navigation-mode: linear
    auto-stretch: false
    code-line-numbers: false
    code-copy: false
    history: false
