// A chart: its shapes from SVG, with its text set over them. Typst's SVG reader garbles Indic scripts; its own setting
// does not.

// For a character that none of these has, Typst takes any font of the system's that does.
#let fonts = (
  (name: "Noto Color Emoji", covers: regex("\p{Emoji_Presentation}")),
  "Noto Sans",
  "Noto Sans Arabic",
  "Noto Sans Hebrew",
  "DejaVu Sans",
  "Noto Sans CJK SC",
)
#let advice = if sys.inputs.advice != "" { text(font: fonts, size: 7pt, fill: rgb("#7d5200"), sys.inputs.advice) }

#let set-label(it) = {
  let reach = 1000pt
  let (side, shift) = (start: (left, 0), middle: (center, 0.5), end: (right, 1)).at(it.anchor)
  let words = text(font: fonts, size: it.size * 1pt, fill: rgb(it.colour), top-edge: "baseline", it.text)
  let line = place(dx: -shift * reach, box(width: reach, align(side, words)))
  place(dx: it.x * 1pt, dy: it.y * 1pt, rotate(it.angle * 1deg, origin: top + left, box(width: 0pt, height: 0pt, line)))
}

#let picture(it) = box(width: it.width * 1pt, height: it.height * 1pt, {
  place(image(bytes(it.shapes), width: 100%, height: 100%, alt: it.description))
  pdf.artifact(it.labels.map(set-label).join())
})
