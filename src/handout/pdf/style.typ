// The look of a PDF handout, after LaTeX's article class.

#let handout(title: "", full-title: "", byline: (), authors: (), stamp: "", paper: "a4", body) = {
  set document(title: full-title, author: authors, date: none)
  set page(paper: paper, margin: (x: 26mm, top: 25mm, bottom: 27mm), footer: context {
    set text(size: 8pt)
    grid(columns: (1fr, auto, 1fr), align: bottom, stamp, text(size: 10pt, counter(page).display()))
  })
  set text(font: ("New Computer Modern", "New Computer Modern Math", "Libertinus Serif"), size: 11pt, lang: "en")
  set par(justify: true, leading: 0.56em, spacing: 1.1em)
  show math.equation: set text(font: ("New Computer Modern Math", "New Computer Modern"), weight: 400)
  show math.equation.where(block: true): set block(spacing: 1.15em)
  // Typst shrinks code to 80%, which suits a wider face than this one.
  show raw: set text(font: ("HandoutMono", "DejaVu Sans Mono"), size: 1.25em)
  show heading: set par(justify: false)
  show heading: set text(size: 11pt, hyphenate: false)
  show heading: set block(above: 1.7em, below: 1em)
  show heading.where(level: 1): set text(size: 15pt)
  show heading.where(level: 2): set text(size: 12.5pt)
  show heading: it => block(if it.numbering == none { it.body } else {
    grid(columns: 2, gutter: 1em, counter(heading).display(it.numbering), it.body)
  })
  set list(indent: 1em, spacing: 0.8em, marker: ([•], [–]))
  set enum(indent: 0.7em, spacing: 0.8em, numbering: "1.a.i.")
  // A word with nowhere to break would run off the page.
  show regex("[^\s\u{200b}]{48,}"): it => it.text.clusters().join("\u{200b}")

  align(center, {
    set par(justify: false)
    v(8mm)
    block(below: 1.6em, text(size: 18pt, std.title(text(size: 18pt, weight: 400, title))))
    for line in byline { block(spacing: 0.8em, text(size: 12pt, line)) }
    block(above: 1.1em, below: 2.6em, text(size: 9pt, stamp))
  })
  body
}

#let section(level, number, id, body) = [#heading(
  level: level,
  numbering: if number != "" { (..) => number },
  outlined: number != "",
  bookmarked: true,
  body,
)#label(id)]

#let contents(titled: true) = {
  if titled { heading(outlined: false, bookmarked: true)[Contents] }
  show outline.entry.where(level: 1): set outline.entry(fill: none)
  show outline.entry.where(level: 1): set block(above: 1em)
  show outline.entry.where(level: 1): strong
  set outline.entry(fill: repeat(gap: 0.45em)[.])
  show footnote: none
  block(below: 1.6em, outline(title: none))
}

#let reference(target, body) = link(target, text(fill: rgb("#17407a"), body))

#let lead-in(body) = block(sticky: true, width: 100%, body)

#let listing(source) = block(width: 100%, spacing: 1.2em, inset: (y: 0.7em), stroke: (y: 0.4pt), breakable: source.split("\n").len() > 30, {
  set text(size: 9.5pt)
  set par(justify: false, leading: 0.5em)
  raw(block: true, source)
})

// Scales content down, never up, to fit.
#let fit(body, width, height: 190mm) = {
  let size = measure(body)
  let factor = calc.min(width / calc.max(size.width, 1pt), height / calc.max(size.height, 1pt))
  if factor >= 1 { body } else { scale(factor * 100%, reflow: true, box(width: size.width, body)) }
}

#let picture(drawn: false, body) = if drawn {
  context {
    let size = measure(body)
    box(width: calc.min(120mm, 127mm * (size.width / size.height)), { set image(width: 100%); body })
  }
} else {
  context fit(body, 150mm)
}

#let plate(number, picture, caption) = {
  show figure: set block(spacing: 1.5em, breakable: false)
  show figure.caption: it => pad(x: 1em, box(align(left, text(size: 10pt, it.body))))
  figure(picture, kind: image, numbering: none, gap: 0.6em, caption: [#strong("Figure " + number + ".") #caption])
}

#let exercise(space: false, body) = {
  let whole = {
    body
    if space { block(width: 100%, height: 38mm, above: 0.8em, stroke: 0.4pt + luma(170), breakable: false) }
  }
  layout(room => block(width: 100%, breakable: measure(whole, width: room.width).height > 110mm, whole))
}

#let worked(body) = block(width: 100%, below: 1.6em, inset: (left: 0.9em, y: 0.2em), stroke: (left: 1pt + luma(150)), body)

// Sizes columns as a browser does: between the widest word and the widest entry. The type shrinks
// a little before a header wraps, and as far as it must before the table would pass the margin.
#let tabular(aligns, rigid, rows, has-breaks: false) = block(spacing: 1.4em, width: 100%, layout(room => {
  let size = 10pt
  let padding = 1.1 * size
  let width(cell) = measure(text(size: size, cell)).width + padding + 0.1pt
  let word-width(cell) = width({ show " ": linebreak(); cell })
  let columns = range(aligns.len())
  let most = columns.map(j => calc.max(..rows.map(row => width(row.at(j)))))
  let least = if most.sum() <= room.width { most } else {
    columns.map(j => {
      let entries = rows.enumerate().map(((i, row)) => if i > 0 and rigid.at(j) { width(row.at(j)) } else { word-width(row.at(j)) })
      calc.min(most.at(j), calc.max(if rigid.at(j) { 0pt } else { 9 * size }, ..entries))
    })
  }
  let factor = calc.min(room.width / least.sum(), calc.max(0.9, calc.min(1, room.width / most.sum())))
  let slack = most.sum() - least.sum()
  let share = if slack > 0.01pt { calc.clamp((room.width / factor - least.sum()) / slack, 0, 1) } else { 0 }
  set text(size: size * factor, hyphenate: false)
  set par(justify: false, leading: 0.45em)
  align(center, block(breakable: rows.len() > 14, table(
    columns: columns.map(j => (least.at(j) + share * (most.at(j) - least.at(j))) * factor),
    align: (x, y) => aligns.at(x) + if y == 0 { bottom } else if least == most and not has-breaks { horizon } else { top },
    inset: (x, y) => (x: 0.55em, top: if y < 2 { 0.6em } else { 0.33em }, bottom: if y in (0, rows.len() - 1) { 0.6em } else { 0.33em }),
    stroke: none,
    table.header(table.hline(stroke: 0.8pt), ..rows.first(), table.hline(stroke: 0.5pt)),
    ..rows.slice(1).flatten(),
    table.hline(stroke: 0.8pt),
  )))
}))

#let table-note(body) = block(above: 0.7em, below: 1.4em, width: 100%, inset: (x: 1em), align(center, box(align(left, text(size: 9pt, body)))))

#let sign(character) = [#symbol(character)]

// Typst breaks a formula in a line only at its signs. A long one is set piece by piece, and a piece that no line could
// hold is scaled.
#let inline-math(alt: none, tag: "", long: false, pieces) = {
  let end = if tag != "" { h(1em) + tag }
  if not long { return math.equation(alt: alt, pieces.join(default: []) + end) }
  for (i, piece) in pieces.enumerate() {
    // An empty atom makes a sign at the start binary.
    let lead = if i > 0 { math.class("normal", box()) }
    let equation = math.equation(alt: if i == 0 { alt } else { "" }, lead + piece + if i + 1 == pieces.len() { end })
    context if measure(equation).width > 145mm { box(fit(equation, 145mm)) } else { equation }
    if i + 1 < pieces.len() { sym.zws }
  }
}

// A formula too wide for the page is broken before its signs, and scaled if that is not enough.
#let display-math(alt: none, tag: "", pieces) = block(spacing: 1.15em, width: 100%, breakable: false, layout(room => block(width: 100%, {
  let equation(body) = math.equation(block: true, alt: alt, body)
  let lines = (pieces.join(default: []),)
  if measure(equation(lines.first())).width > 1.08 * room.width {
    lines = (pieces.first(),)
    for piece in pieces.slice(1) {
      if measure(equation(lines.last() + piece)).width > 0.95 * room.width { lines.push(piece) } else { lines.last() += piece }
    }
  }
  let margin = if tag == "" { 0pt } else { measure(tag).width + 10pt }
  align(center, fit(equation(lines.join(linebreak())), room.width - 2 * margin))
  if tag != "" { place(right + horizon, tag) }
})))

#let fenced(open, body, close) = math.lr({
  if open != none { math.class("opening", open) }
  body
  if close != none { math.class("closing", close) }
})

#let atop(over, under) = math.vec(delim: none, over, under)

#let boxed(body) = context box(stroke: 0.4pt, inset: 0.3em, math.equation(math.display(body)))

#let aligned(rows, tags: (), alone: true) = {
  let point = $&$.body
  let columns = calc.max(..rows.map(row => row.len()))
  // As in TeX, an empty atom makes a sign at the start of a right-hand side binary.
  let cell(j, body) = if calc.odd(j) { math.class("normal", box()) + body } else if j > 0 { h(2em) + body } else { body }
  let cells = rows.map(row => range(columns).map(j => cell(j, row.at(j, default: []))))
  if alone {
    let tag(i) = if tags.at(i, default: "") != "" { if columns > 1 { point * (1 + calc.rem(columns + 1, 2)) }; h(3em); [#tags.at(i)] }
    cells.enumerate().map(((i, row)) => row.join(point) + tag(i)).join(linebreak())
  } else {
    let side(j, body) = if columns == 1 { body } else if calc.odd(j) { point + body } else { body + point }
    math.mat(delim: none, column-gap: 0pt, row-gap: 0.5em, ..cells.map(row => row.enumerate().map(((j, body)) => side(j, math.display(body)))))
  }
}

#let matrix(rows, aligns, vline: (), hline: (), small: false) = {
  if small { return rows.map(row => row.join()).join(linebreak()) }
  let point = $&$.body
  let columns = aligns.len()
  let cells = rows.map(row => aligns.enumerate().map(((j, side)) => {
    let cell = row.at(j, default: [])
    if side == left { point + cell } else if side == right { cell + point } else { cell }
  }))
  let inner(lines, count) = lines.filter(line => line > 0 and line < count)
  math.mat(delim: none, column-gap: 1em, row-gap: 0.35em, augment: (vline: inner(vline, columns), hline: inner(hline, rows.len())), ..cells)
}
