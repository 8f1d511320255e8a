// The PDF's layout. Every string in `report` is shown as it is; none is evaluated.
#import "chart.typ": advice, fonts, picture

#let report = json(bytes(sys.inputs.document))

#let ink = rgb("#1c2733")
#let muted = rgb("#55626f")
#let rule = rgb("#d5dbe1")
#let wash = rgb("#f3f5f7")
#let accent = rgb("#14507d")
#let tones = (
  good: (ink: rgb("#0b6651"), wash: rgb("#e9f5f0")),
  caution: (ink: rgb("#7d5200"), wash: rgb("#fdf4df")),
  poor: (ink: rgb("#a33a0b"), wash: rgb("#fcede5")),
  neutral: (ink: muted, wash: wash),
)

#set document(title: report.title)
#set text(font: fonts, size: 9.2pt, fill: ink, lang: "en", region: "gb")
#set par(leading: 0.62em, spacing: 1em)
#set block(spacing: 11pt)
// Lets a word too long for its column break, instead of running over the next one.
#let breakable(word) = word.clusters().map(box).join()
#show regex("[A-Za-z0-9_]{24,}"): word => breakable(word.text)

#let small(body) = text(size: 7.8pt, fill: muted, body)
#let cut(words, length) = {
  let letters = words.clusters()
  if letters.len() > length { letters.slice(0, length).join() + "…" } else { words }
}

#set page(
  paper: "a4",
  margin: (x: 20mm, top: 19mm, bottom: 20mm),
  header: if report.label != "" { text(size: 7.8pt, weight: "semibold", fill: tones.caution.ink, report.label) },
  footer: context small[#cut(report.title, 50) #h(1fr) Clarimeter · page #counter(page).display("1 of 1", both: true) \ #advice],
)
#show title: set text(size: 18pt, weight: "semibold", fill: accent)
#show heading: set text(size: 12.5pt, weight: "semibold", fill: accent)
#show heading: set block(above: 20pt, below: 10pt)

#let caption(words) = block(sticky: true, above: 15pt, below: 7pt, text(weight: "semibold", words))

#let toned(tone) = if tone == "neutral" { accent } else { tones.at(tone).ink }

#let draw-headline(it) = par(text(size: 13pt, weight: "semibold", it.text))

#let draw-bars(it) = block(breakable: it.bars.len() > 16, above: 15pt, {
  caption(it.title)
  grid(
    columns: (150pt, 1fr, 56pt),
    column-gutter: 8pt,
    row-gutter: 5pt,
    align: (horizon, horizon, horizon + right),
    ..it.bars.map(((label, share, percent, count)) => (
      label,
      block(width: 100%, height: 8pt, fill: wash, rect(width: share * 100%, height: 100%, fill: accent)),
      [#percent #small[(#count)]],
    )).flatten(),
  )
  if it.note != "" { block(above: 6pt, small(it.note)) }
})

#let draw-dots(it) = block(breakable: false, above: 15pt, {
  if it.title != "" { caption(it.title) }
  let row((label, mean, tone, at, low, high)) = (
    pad(y: 2pt, label),
    block(width: 100%, height: 15pt, {
      for guide in it.guides { place(dx: guide * 1%, line(angle: 90deg, length: 15pt, stroke: 0.5pt + rule)) }
      let reach = (paint: toned(tone).transparentize(65%), thickness: 5pt, cap: "round")
      place(horizon, line(start: (low * 1%, 0pt), end: (high * 1%, 0pt), stroke: reach))
      place(horizon, dx: at * 1% - 3.8pt, circle(radius: 3.8pt, fill: toned(tone), stroke: 0.8pt + white))
    }),
    text(weight: "semibold", mean),
  )
  let ticks = it.ticks.map(tick => small(strong(tick.number) + linebreak() + tick.label))
  let axis = grid(columns: (1fr,) * ticks.len(), align: center + top, inset: (top: 4pt, x: 3pt), ..ticks)
  grid(
    columns: (112pt, 1fr, 28pt),
    column-gutter: 6pt,
    align: (horizon, horizon, horizon + right),
    ..it.marks.map(row).flatten(), [], axis, [],
  )
  if it.note != "" { block(above: 6pt, small(it.note)) }
})

#let draw-fixes(it) = {
  caption(it.title)
  let card((number, fix)) = grid.cell(stroke: 0.5pt + rule, inset: 8pt, {
    set block(spacing: 6pt)
    block(text(size: 7.8pt, weight: "semibold", fill: tones.at(fix.verdict.tone).ink)[#number · #fix.verdict.text])
    block(text(weight: "semibold", fix.text))
    let stretch((tone, _, width)) = rect(width: width * 1%, height: 4pt, fill: if tone == "neutral" { rule } else { toned(tone) })
    if fix.stretches != () { block(stack(dir: ltr, ..fix.stretches.map(stretch))) }
    block(small(fix.detail))
    for quote in fix.quotes {
      block(above: 8pt, inset: (left: 5pt, y: 1pt), stroke: (left: 1.5pt + rule), text(size: 8.4pt)[“#quote.text” #small(quote.detail)])
    }
  })
  grid(columns: (1fr,) * it.fixes.len(), column-gutter: 6pt, ..it.fixes.enumerate(start: 1).map(card))
}

#let draw-figures(it) = grid(
  columns: (1fr,) * it.figures.len(),
  column-gutter: 6pt,
  fill: wash,
  inset: 9pt,
  ..it.figures.map(each => stack(
    spacing: 7pt,
    small(each.label),
    text(size: if each.value.len() > 12 { 12pt } else { 18pt }, weight: "semibold", fill: toned(each.tone), each.value),
    small(each.detail),
  )),
)

#let draw-points(it) = if it.title != "" { caption(it.title) } + grid(
  columns: (82pt, 1fr),
  column-gutter: 8pt,
  row-gutter: 10pt,
  ..it.points.map(point => (
    text(weight: "semibold", point.lead),
    if point.brief != "" { text(fill: muted, point.brief) } else {
      point.text + if point.entries.len() > 0 { block(above: 6pt, list(..point.entries)) }
    },
  )).flatten(),
)

#let draw-notice(it) = block(
  width: 100%,
  inset: (x: 9pt, y: 7pt),
  fill: tones.at(it.tone).wash,
  stroke: (left: 2pt + tones.at(it.tone).ink),
  it.text,
)

#let draw-cell((words, _, tone)) = table.cell(
  breakable: false,
  if tone == none { words } else { text(fill: tones.at(tone).ink, words) },
)

#let longest-heading-word = 72pt
#let column-name(name) = text(weight: "semibold", fill: muted, {
  name.split(" ").map(word => if measure(word).width > longest-heading-word { breakable(word) } else { word }).join(" ")
})

// Words that follow right-aligned numbers need more air.
#let gutter(it, x) = if x > 0 and it.styles.at(x) != "number" and it.styles.at(x - 1) == "number" { 7pt } else { 0pt }

// Where a table is too wide, its headings wrap, and then its widest columns.
#let column-widths(it, room) = {
  let widest(x, pieces) = calc.max(0pt, ..pieces.map(piece => measure(piece).width)) + 10.5pt + gutter(it, x)
  let needed(split, most) = it.columns.enumerate().map(((x, name)) => calc.max(
    widest(x, it.rows.map(row => row.at(x).first()).dedup()),
    calc.min(widest(x, split(name).map(column-name)), most),
  ))
  let widths = needed(name => (name,), room)
  if widths.sum() > room { widths = needed(name => name.split(" "), longest-heading-word + 20pt) }
  if widths.sum() <= room { return widths.map(width => width + calc.min((room - widths.sum()) / widths.len(), 70pt)) }
  let (remaining, cap) = (room, room)
  for (done, width) in widths.sorted().enumerate() {
    cap = remaining / (widths.len() - done)
    if width > cap { break }
    remaining -= width
  }
  widths.map(width => calc.min(width, cap))
}

#let is-long(it) = it.rows.len() > 16 or it.rows.map(row => row.map(cell => cell.first().len()).sum()).sum(default: 0) > 900

#let draw-table(it) = block(breakable: is-long(it), above: 15pt, {
  caption(it.title)
  set text(size: if it.columns.len() > 8 { 7.2pt } else { 8.2pt }, number-width: "tabular")
  layout(size => table(
    columns: column-widths(it, size.width),
    align: (x, y) => (if it.styles.at(x) == "number" { right } else { left }) + (if y == 0 { bottom } else { top }),
    inset: (x, y) => (left: 5pt + gutter(it, x), right: 5pt, y: 4.2pt),
    stroke: (x, y) => (bottom: if y == 0 { 0.7pt + muted } else { 0.4pt + rule }),
    table.header(..it.columns.map(column-name)),
    ..it.rows.map(row => row.map(draw-cell)).flatten(),
  ))
  if it.note != "" { block(above: 6pt, small(it.note)) }
})

#let draw-chart(it) = block(breakable: false, above: 15pt, {
  caption(it.title)
  layout(room => {
    let ratio = calc.min(1, room.width.pt() / it.width, 620 / it.height)
    scale(ratio * 100%, reflow: true, picture(it))
  })
  block(above: 5pt, small(it.description))
})

#let draw-section(section) = {
  heading(section.title)
  for it in section.blocks {
    if it.kind == "paragraph" { par(if it.small { small(it.text) } else { it.text }) } else {
      (
        headline: draw-headline, figures: draw-figures, points: draw-points, notice: draw-notice, table: draw-table,
        bars: draw-bars, dots: draw-dots, fixes: draw-fixes, chart: draw-chart,
      ).at(it.kind)(it)
    }
  }
}

// Keeps a section on one page, if a page can hold it.
#let unbroken(body) = block(above: 20pt, layout(page => {
  block(breakable: measure(body, width: page.width).height > page.height, body)
}))

#let opening = {
  title(report.title)
  block(above: 9pt, text(fill: muted, report.dateline))
  for section in report.sections.filter(section => section.part == "summary") { draw-section(section) }
}

#if report.sections.any(section => section.part == "summary") {
  // The summary is one page, whatever the names' length: it is set wider, then scaled down, until it fits.
  layout(page => {
    let at(ratio) = block(width: page.width / ratio, opening)
    let ratio = (1, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6).find(ratio => measure(at(ratio)).height * ratio <= page.height)
    if ratio in (1, none) { opening } else { scale(ratio * 100%, reflow: true, at(ratio)) }
  })
} else { opening }

#let previous = none
#for section in report.sections {
  if section.part != "summary" {
    if previous == "summary" or (previous, section.part) == ("scores", "validation") { pagebreak(weak: true) }
    if section.part == "methods" { unbroken(draw-section(section)) } else { draw-section(section) }
  }
  previous = section.part
}
