{# One macro for each kind of block. #}

{% macro section(block, level) %}
#heading(level: {{ level }}, {{ block.title }})#label({{ block.anchor }})

{% if block.blocks | length > 1 and block.blocks[0].tone is defined %}
{# An opening paragraph stays with what it introduces. #}
#block(sticky: true, spacing: 1.1em)[{{ show(block.blocks[:1]) }}]
{{ show(block.blocks[1:], level + 1) }}
{% else %}
{{ show(block.blocks, level + 1) }}
{% endif %}
{% endmacro %}

{% macro prose(block) %}
{% if block.tone == "lead" %}
#block(spacing: 1.3em, text(11.5pt, {{ block.text }}))
{% elif block.tone == "aside" %}
#block(spacing: 1.1em, text(9.5pt, fill: quiet, {{ block.text }}))
{% else %}
#block(spacing: 1.1em, {{ block.text }})
{% endif %}
{% endmacro %}

{% macro markdown(block) %}
#block({{ own_prose(block.source) }})
{% endmacro %}

{% macro callout(block) %}
#{
  let tint = tints.at({{ block.kind }})
  let kind = (warning: [Warning], note: [Note], pass: [Passed], fail: [Failed]).at({{ block.kind }})
  block(
    width: 100%, inset: (x: 0.9em, y: 0.75em), spacing: 0.8em, fill: tint.lighten(94%), stroke: (left: 2pt + tint),
    breakable: {{ (block.text | plain | length) > 1500 }},
    text(10pt, {
      text(fill: tint, weight: "semibold", smallcaps(kind)) + h(0.7em) + text(weight: "semibold", {{ block.title }})
      linebreak()
      {{ block.text }}
    }),
  )
}
{% endmacro %}

{% macro headline(block) %}
{% if block.stats %}
#block(breakable: false, spacing: 1.4em, {
  set par(leading: 0.45em, spacing: 0.55em)
  grid(
    columns: (1fr,) * {{ block.stats | length if block.stats | length <= 5 else 3 if block.stats | length == 6 else 4 }},
    column-gutter: 1.1em, row-gutter: 1.1em, inset: (top: 0.6em), stroke: (top: 0.45pt + ink),
    {% for stat in block.stats %}
    {
      par(text(9.5pt, {{ stat.label }}))
      par(text({{ 18 if stat.value | length <= 9 else 12 }}pt, weight: "semibold", {{ stat.value }}))
      {% if stat.interval %}
      par(text(9pt, {{ stat.interval }}))
      {% endif %}
      par(text(8.5pt, fill: quiet, {{ stat.meaning }}))
    },
    {% endfor %}
  )
  block(above: 1em, text(8.5pt, fill: quiet, {{ block.caption }}))
})
{% endif %}
{% endmacro %}

{% macro facts(block) %}
#block(spacing: 1.2em, text(10pt, grid(
  columns: (27%, 1fr), inset: (x, _) => (y: 0.4em, left: x * 1em), stroke: (_, y) => if y > 0 { (top: hairline) },
  {% for name, answer in block.pairs %}
  text(fill: quiet, {{ name }}), {{ answer }},
  {% endfor %}
)))
{% endmacro %}

{% macro table(block) %}
{% for part in fit.fit_table(block) %}
#block(breakable: {{ not fit.is_brief(block) }}, above: 1.5em, below: 1.6em, {
  {% if loop.first %}
  anchor({{ block.name }})
  caption-above("Table", {{ block.caption }})
  {% else %}
  continuation("Table", [further columns], sticky: true, below: 0.7em)
  {% endif %}
  set text({{ part.size }}pt)
  {{ table_part(block, part) }}
})
{% endfor %}
{% endmacro %}

{# An interval beside its estimate has a column of its own, so that both line up. #}
{% macro table_part(block, part) %}
ruled(
  ({% for column in part.columns %}{{ column.width + (0 if loop.first else part.gap) }}em, {% if column.detail %}{{ column.detail }}em, {% endif %}{% endfor %}),
  gaps: ({% for column in part.columns %}{{ 0 if loop.first else part.gap }}em, {% if column.detail %}0.5em, {% endif %}{% endfor %}),
  align: ({% for column in part.columns %}{% if block.columns[column.index].kind == "text" or loop.first %}left{% else %}right{% endif %}, {% if column.detail %}left, {% endif %}{% endfor %}),
  (
    {% for column in part.columns %}
    ({% if column.detail %}colspan: 2, align: left + bottom{% else %}align: bottom{% endif %}, body: {{ block.columns[column.index].title }}),
    {% endfor %}
  ),
  {% for row in block.rows %}
  {% for column in part.columns %}
  {% set cell = row[column.index] %}
  {% if column.detail %}
  {{ cell.text }}, detail({{ cell.detail }}),
  {% elif cell.detail %}
  [#{{ cell.text }} \ #detail({{ cell.detail }})],
  {% else %}
  {{ cell.text }},
  {% endif %}
  {% endfor %}
  {% endfor %}
)
{% endmacro %}

{% macro export(block) %}
{% endmacro %}

{% macro heatmap(block) %}
{% set shape = fit.fit_heatmap(block) %}
#{
  {% if shape.landscape %}
  text(9.5pt, fill: quiet)[The matrix follows on the next page, which is turned.]
  set page(flipped: true, margin: (x: (297mm - 728pt) / 2, top: 15mm, bottom: 20mm))
  {% endif %}
  caption-above("Figure", anchor({{ block.name }}) + {{ block.caption }})
  {% for views in block.views | batch(shape.abreast) %}
  {% set before = loop.index0 * shape.abreast %}
  block(breakable: {{ shape.tall }}, sticky: {{ shape.abreast > 1 and not loop.last }}, below: 1.5em, grid(
    columns: (1fr,) * {{ shape.abreast }}, column-gutter: {{ 2 * shape.size }}pt, row-gutter: 0.8em,
    {% for view in views %}
    view-title({{ before + loop.index if block.views | length > 1 else none }}, {{ view.title }}, {{ view.explanation }}),
    {% endfor %}
    {% if views | length < shape.abreast %}[],{% endif %}
    {% for view in views %}
    align(center, text({{ shape.size }}pt, {{ heatmap_view(block, view, shape) }}){% if view.deepest %} + {{ _key(block, view) }}{% endif %}),
    {% endfor %}
  ))
  {% endfor %}
}
{% endmacro %}

{% macro _key(block, view) %}
block(above: 0.6em, text(7.5pt, fill: quiet, {
  {% for title, names in key_of(block.scheme, block) %}
  box({
    {% for name in names %}
    box(width: 0.8em, height: 0.7em, fill: rgb({{ palette[name][0].light }}))
    {% endfor %}
    h(0.3em) + {{ title }} + h(0.8em)
  })
  {% endfor %}
  box({{ key_sentence(block, view) }})
}))
{%- endmacro %}

{% macro heatmap_view(block, view, shape) %}
heat-table(
  ({{ shape.head_width }}em, {{ shape.cell_width }}em, {{ shape.margin_width }}em), {{ shape.turned }},
  axes: ({{ block.row_axis }}, {{ block.column_axis }}),
  heads: ({{ shape.row_heads | list }}, {{ shape.column_heads | list }}),
  margin-titles: ({{ view.row_margin_title }}, {{ view.column_margin_title }}),
  margins: ({{ view.row_margin | list }}, {{ view.column_margin | list }}, {{ view.corner }}),
  {% for texts in view.cells %}
  {% set row = loop.index0 %}
  (
    {% for text in texts %}
    {% set fill, ink = heat_colours(block, view, row, loop.index0) %}
    ({{ text }}, {{ fill }}, {{ ink }}, {{ block.tags.get((row, loop.index0)) }}),
    {% endfor %}
  ),
  {% endfor %}
)
{% endmacro %}

{% macro figure(block, continued=false) %}
block(breakable: false, width: 100%, {
  anchor({{ block.name }})
  align(center, plot(bytes({{ svg(block) }}), {{ block.alt }}))
  {% if continued %}
  continuation("Figure", [further rows], above: 0.6em)
  {% else %}
  caption("Figure", {% if block.title %}emph({{ block.title }}) + [. ] + {% endif %}{{ block.caption }}, above: 0.6em)
  {% endif %}
})
{% endmacro %}

{% macro chart(block) %}
#block(spacing: 1.6em, {{ figure(block) }})
{% endmacro %}

{% macro interval_chart(block) %}
{% for part in fit.fit_intervals(block) %}
#block(spacing: 1.6em, {{ figure(part, not loop.first) }})
{% endfor %}
{% endmacro %}

{# Matrices of one kind share a caption, which says once what their cells hold. #}
{% macro _matrices(heatmaps) %}
{% set shape = fit.fit_abreast(heatmaps) %}
{% if shape %}
#caption-above("Figure", {{ (heatmaps[0].views[0].title, ". ", heatmaps[0].views[0].explanation) }})
{% for row in heatmaps | batch(shape.abreast) %}
#block(breakable: false, above: 1.2em, below: 1.2em, grid(
  columns: (1fr,) * {{ shape.abreast }}, column-gutter: {{ 2 * shape.size }}pt, row-gutter: 0.7em,
  {% for block in row %}
  text(8.5pt, anchor({{ block.name }}) + {{ block.caption }}),
  {% endfor %}
  ..([],) * {{ shape.abreast - row | length }},
  {% for block in row %}
  text({{ shape.size }}pt, {{ heatmap_view(block, block.views[0], shape) }}),
  {% endfor %}
))
{% endfor %}
{% else %}
{{ show(heatmaps) }}
{% endif %}
{% endmacro %}

{# Only a matrix has `views`. #}
{% macro gallery(block) %}
{% set drawn = block.charts | rejectattr("views", "defined") | list %}
{% for pair in drawn | select("narrow") | batch(2) %}
#block(breakable: false, spacing: 1.6em, grid(
  columns: (1fr,) * {{ pair | length }}, column-gutter: 1.6em,
  {% for chart in pair %}
  {{ figure(chart) }},
  {% endfor %}
))
{% endfor %}
{{ show(drawn | reject("narrow")) }}
{{ _matrices(block.charts | selectattr("views", "defined") | list) }}
{% endmacro %}

{% macro slider(block) %}
{{ show([block | frames_table(11)]) }}
{% endmacro %}

{% macro definition(block) %}
#block(breakable: false, spacing: 0em, width: 100%, inset: (y: 0.55em), stroke: (top: hairline), text(9.5pt, {
  let words = anchor({{ block.anchor }}) + text(weight: "semibold", {{ block.title }}) + h(0.7em) + {{ block.text }}
  {% if block.formula %}
  let formula = box($display({{ formula(block.formula) }})$)
  grid(columns: (1fr, auto), column-gutter: 2em, align: horizon, words, {
    set text(top-edge: "bounds", bottom-edge: "bounds")
    formula
  })
  {% else %}
  words
  {% endif %}
}))
{% endmacro %}

{% macro decision(block) %}
#block(width: 100%, inset: (x: 0.9em, y: 0.75em), spacing: 1em, stroke: 0.45pt + ink, {
  set par(spacing: 0.7em)
  block(sticky: true, below: 0.7em, text(10pt, fill: quiet, weight: "semibold", smallcaps({{ block.title }})))
  [{{ show([block.text]) }}]
})
{% endmacro %}

{% macro together(block) %}
#context {
  let body = [{{ show(block.blocks) }}]
  block(breakable: measure(body, width: {{ fit.PORTRAIT }}pt).height > {{ fit.TALLEST_BLOCK }}pt, width: 100%, body)
}
{% endmacro %}

{% macro signatures(block) %}
{% for name in block.names %}
#block(breakable: false, spacing: 0.8em, grid(
  columns: (3fr, 4fr, 2fr), column-gutter: 1.6em, inset: (y: 0.4em), align: bottom,
  stroke: (_, y) => if y == 1 { (top: 0.45pt + ink) },
  {{ name }}, v(13mm), [],
  ..([Name], [Signature], [Date]).map(word => text(8.5pt, fill: quiet, word)),
))
{% endfor %}
{% endmacro %}
