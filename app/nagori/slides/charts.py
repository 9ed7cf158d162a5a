"""A chart that PowerPoint knows as its own, with a workbook behind it."""

from io import BytesIO
from typing import Any
from xml.sax.saxutils import escape

from pptx.chart.data import CategoryChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_THEME_COLOR
from xlsxwriter import Workbook

from nagori.domain.decks import Chart
from nagori.slides import markup
from nagori.slides.colours import find
from nagori.slides.plots import GAP
from nagori.slides.shapes import Box, Plot

GRID_STRENGTH, AXIS_STRENGTH = 0.15, 0.4

_TYPES = {
    "column": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "bar": XL_CHART_TYPE.BAR_CLUSTERED,
    "line": XL_CHART_TYPE.LINE_MARKERS,
    "pie": XL_CHART_TYPE.PIE,
}


def _workbook(chart: Chart) -> bytes:
    """python-pptx's own would take a name that starts with `=` for a formula."""
    with Workbook(file := BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, len(chart.series), 18)
        for row, name in enumerate(chart.categories, 1):
            sheet.write_string(row, 0, name)
        for column, series in enumerate(chart.series, 1):
            sheet.write_string(0, column, series.name or chart.unit)
            sheet.write_column(1, column, series.values)
    return file.getvalue()


def add_chart(shapes: Any, plot: Plot, language: str) -> Any:
    given = plot.chart
    data: Any = CategoryChartData()  # type: ignore[no-untyped-call]
    data.categories = given.categories
    for series in given.series:
        data.add_series(series.name or given.unit, series.values)
    frame = shapes.add_chart(_TYPES[given.kind], *map(markup.emu, plot.slot.box), data)
    chart = frame.chart
    chart.part.chart_workbook.update_from_xlsx_blob(_workbook(given))
    chart.font.size = markup.emu(plot.style.size)
    chart.font.color.theme_color = MSO_THEME_COLOR.TEXT_1
    space = chart.element
    find(space, "txPr/p/pPr/defRPr").set("lang", language)
    # Without this element, PowerPoint rounds the chart's corners.
    if find(space, "roundedCorners") is None:
        at = 0 if find(space, "date1904") is None else 1
        space[at:at] = markup.elements('<c:roundedCorners val="0"/>')
    _add_unit(chart, plot, language)
    _paint(chart, given)
    _add_values(chart, plot)
    _add_legend(chart, plot)
    if given.kind != "pie":
        _style_axes(chart, plot)
    _place(find(space, "chart/plotArea"), 0, plot.area, plot, '<c:layoutTarget val="inner"/>')
    return frame


def _place(element: Any, at: int, box: Box, plot: Plot, target: str = "") -> None:
    whole = plot.slot.box
    x, y = (box.x - whole.x) / whole.width, (box.y - whole.y) / whole.height
    size = f'<c:w val="{box.width / whole.width:.4f}"/><c:h val="{box.height / whole.height:.4f}"/>'
    if (old := find(element, "layout")) is not None:
        element.remove(old)
    element[at:at] = markup.elements(
        f'<c:layout><c:manualLayout>{target}<c:xMode val="edge"/><c:yMode val="edge"/>'
        f'<c:x val="{x:.4f}"/><c:y val="{y:.4f}"/>{size * bool(box.width)}'
        "</c:manualLayout></c:layout>"
    )


def _add_unit(chart: Any, plot: Plot, language: str) -> None:
    chart.has_title = bool(plot.chart.unit)
    if not chart.has_title:
        return
    title = find(chart.element, "chart/title")
    marks = f'lang="{language}" sz="{plot.style.size * 100:.0f}" b="0"'
    run = f"<a:rPr {marks}>{markup.fill('tx2')}</a:rPr><a:t>{escape(plot.chart.unit)}</a:t>"
    title[:] = markup.elements(
        f'<c:tx><c:rich><a:bodyPr/><a:p><a:r>{run}</a:r></a:p></c:rich></c:tx><c:overlay val="0"/>'
    )
    _place(title, 1, plot.slot.box._replace(width=0), plot)


def _paint(chart: Any, given: Chart) -> None:
    group = chart.plots[0]
    group.vary_by_categories = given.kind == "pie"
    for at, series in enumerate(group.series):
        if given.kind == "pie":
            for number in range(len(given.categories)):
                _accent((look := series.points[number].format).fill, number)
                look.line.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
                look.line.width = markup.emu(2)
        elif given.kind == "line":
            series.smooth, series.format.line.width = False, markup.emu(3)
            series.marker.style, series.marker.size = XL_MARKER_STYLE.CIRCLE, 7
            marker = series.marker.format
            for paint in (series.format.line.fill, marker.fill, marker.line.fill):
                _accent(paint, at)
        else:
            _accent(series.format.fill, at)
            series.invert_if_negative = False
            group.gap_width, group.overlap = round(GAP * 100), 0


def _accent(paint: Any, at: int) -> None:
    paint.solid()
    paint.fore_color.theme_color = MSO_THEME_COLOR.from_xml(f"accent{at + 1}")


def _number_format(plot: Plot) -> str:
    return "#,##0" + f".{'0' * plot.decimals}" * bool(plot.decimals)


def _add_values(chart: Any, plot: Plot) -> None:
    kind, places = plot.chart.kind, XL_LABEL_POSITION
    for series in chart.plots[0].series if plot.shows_values else ():
        labels = series.data_labels
        labels.show_value, labels.show_percentage = kind != "pie", kind == "pie"
        labels.number_format = "0%" if kind == "pie" else _number_format(plot)
        labels.position = places.ABOVE if kind == "line" else places.OUTSIDE_END
        labels.font.size = markup.emu(plot.style.size)
        labels.font.color.theme_color = MSO_THEME_COLOR.TEXT_1


def _add_legend(chart: Any, plot: Plot) -> None:
    chart.has_legend = bool(plot.legend)
    if plot.legend:
        sides = XL_LEGEND_POSITION
        chart.legend.position = sides.RIGHT if plot.chart.kind == "pie" else sides.BOTTOM
        chart.legend.include_in_layout = False
        _place(find(chart.element, "chart/legend"), 1, plot.legend, plot)


def _rule(line: Any, strength: float) -> None:
    line.color.theme_color, line.width = MSO_THEME_COLOR.TEXT_2, markup.emu(0.75)
    # python-pptx has no word for transparency.
    colour = find(line._ln, "solidFill/schemeClr")
    colour.extend(markup.elements(f'<a:alpha val="{round(strength * 100_000)}"/>'))


def _style_axes(chart: Any, plot: Plot) -> None:
    names, values, is_lying = chart.category_axis, chart.value_axis, plot.chart.kind == "bar"
    names.major_tick_mark = values.major_tick_mark = XL_TICK_MARK.NONE
    names.tick_label_position, names.reverse_order = XL_TICK_LABEL_POSITION.LOW, is_lying
    names.tick_labels.font.size = markup.emu(plot.style.size)
    _rule(names.format.line, AXIS_STRENGTH)
    axis = find(chart.element, "chart/plotArea/catAx")
    find(axis, "txPr/bodyPr").attrib.update({"rot": "0", "vert": "horz"})
    [skip] = markup.elements(f'<c:tickLblSkip val="{plot.every}"/>')
    find(axis, "noMultiLvlLbl").addprevious(skip)
    values.visible = values.has_major_gridlines = not plot.shows_values
    # Left to itself, an axis may start above zero and overstate a difference.
    values.minimum_scale = None if plot.ticks[0] else 0
    if not plot.shows_values:
        _rule(values.major_gridlines.format.line, GRID_STRENGTH)
        values.format.line.fill.background()
        values.tick_labels.number_format = _number_format(plot)
        if is_lying:
            values.tick_label_position = XL_TICK_LABEL_POSITION.HIGH
