"""One talk about tea in every layout, in English and in Chinese. Its figures are made up."""

from io import BytesIO

from PIL import Image, ImageDraw
from pptx import Presentation

from nagori.domain.decks import Deck, Point
from nagori.slides.reading import slide_from


def _series(names, *rows):
    return [{"name": name, "values": row} for name, row in zip(names, rows, strict=True)]


_SOLD = ([120, 135, 150, 171], [30, 42, 58, 80])
_SCORES = [2.1, 3.4, 5.2, 7.6, 9.0]
_HEAT = ["50 °C", "60 °C", "70 °C", "80 °C", "90 °C"]

# fmt: off
ENGLISH = [
    {"layout": "title", "title": "Green tea, brewed well",
     "text": "What heat, time and shade do to the cup"},
    {"layout": "bullets", "title": "Three things decide the taste", "source": "Brewing sencha",
     "bullets": ["Heat draws out bitterness", "  Boiling water is too hot for any green tea",
                 "Time draws out body", "  One minute is enough for sencha",
                 "Shade before the harvest makes the leaf sweeter"]},
    {"layout": "figure", "title": "Cooler water is the easiest gain", "figure": "70 °C",
     "text": "brews sencha sweet and grassy in one minute", "source": "Brewing sencha"},
    {"layout": "columns", "title": "Sun and shade make two different teas", "columns": [
        {"heading": "Sencha", "bullets": ["Grown in full sun", "Steamed within hours of picking",
                                          "Fresh, grassy and brisk", "For every day"]},
        {"heading": "Gyokuro", "bullets": ["Shaded for twenty days", "Richer in theanine",
                                           "Sweet, thick and savoury", "For a slow afternoon"]}]},
    {"layout": "section", "title": "In the shop", "text": "What we pour, and what sells"},
    {"layout": "table", "title": "Each tea has its own recipe", "source": "House recipes",
     "rows": [["Tea", "Tastes of", "Water (°C)", "Seconds", "Leaf (g)"],
              ["Gyokuro", "Broth and sweet peas", "50", "120", "6"],
              ["Sencha", "Cut grass", "70", "60", "4"],
              ["Genmaicha", "Toasted rice", "85", "45", "4"],
              ["Hojicha", "Caramel and smoke", "95", "30", "3"]]},
    {"layout": "chart", "title": "Gyokuro is catching up with sencha", "source": "Sample figures",
     "chart": {"kind": "column", "categories": ["Spring", "Summer", "Autumn", "Winter"],
               "series": _series(["Sencha", "Gyokuro"], *_SOLD), "unit": "Tins sold"}},
    {"layout": "chart", "title": "Bitterness climbs with the heat", "source": "Sample figures",
     "bullets": ["Mild up to 70 °C", "Sharp from 80 °C", "Let the kettle stand for five minutes"],
     "chart": {"kind": "line", "categories": _HEAT, "values": _SCORES, "unit": "Score out of 10"}},
    {"layout": "image", "title": "The leaf comes from hillside gardens", "image": "hills.png",
     "alt": "Rows of tea on a hillside",
     "bullets": ["Morning mist slows the growth", "The first picking is in early May"]},
    {"layout": "chart", "title": "Half of our cups are sencha", "source": "Sample figures",
     "bullets": ["Keep sencha on the counter", "Offer gyokuro as a tasting"],
     "chart": {"kind": "pie", "categories": ["Sencha", "Gyokuro", "Genmaicha", "Hojicha"],
               "values": [50, 22, 16, 12]}},
]
CHINESE = [
    {"layout": "title", "title": "泡好一杯绿茶", "text": "水温、时间和遮阴如何改变茶味"},
    {"layout": "bullets", "title": "茶味由三件事决定", "source": "《煎茶的泡法》",
     "bullets": ["水温越高，苦味越重", "  沸水对任何绿茶来说都太烫", "时间越长，茶汤越浓",
                 "  煎茶泡一分钟就够了", "采摘前遮阴，茶叶会更甜"]},
    {"layout": "figure", "title": "降低水温最容易见效", "figure": "70 °C",
     "text": "一分钟，泡出清甜的煎茶", "source": "《煎茶的泡法》"},
    {"layout": "columns", "title": "日照与遮阴，成就两种茶", "columns": [
        {"heading": "煎茶",
         "bullets": ["全日照生长", "采摘后数小时内蒸青", "清新爽口", "适合每天喝"]},
        {"heading": "玉露",
         "bullets": ["遮阴二十天", "茶氨酸更多", "甘甜醇厚", "适合悠闲的午后"]}]},
    {"layout": "section", "title": "在店里", "text": "我们泡什么，客人买什么"},
    {"layout": "table", "title": "每种茶都有自己的泡法", "source": "本店配方",
     "rows": [["茶", "风味", "水温（°C）", "秒", "茶叶（克）"],
              ["玉露", "高汤与甜豆", "50", "120", "6"],
              ["煎茶", "青草", "70", "60", "4"], ["玄米茶", "炒米", "85", "45", "4"],
              ["焙茶", "焦糖与烟香", "95", "30", "3"]]},
    {"layout": "chart", "title": "玉露的销量正在追赶煎茶", "source": "示例数据",
     "chart": {"kind": "bar", "categories": ["春", "夏", "秋", "冬"],
               "series": _series(["煎茶", "玉露"], *_SOLD), "unit": "售出罐数"}},
    {"layout": "chart", "title": "苦味随水温上升", "source": "示例数据",
     "bullets": ["70 °C 以下很温和", "80 °C 起明显变苦", "水开后先放五分钟"],
     "chart": {"kind": "line", "categories": _HEAT, "values": _SCORES, "unit": "满分 10 分"}},
    {"layout": "image", "title": "茶叶来自山坡上的茶园", "image": "hills.png",
     "alt": "山坡上的茶垄",
     "bullets": ["晨雾让茶树长得更慢", "五月初采第一批"]},
    {"layout": "chart", "title": "每两杯就有一杯是煎茶", "source": "示例数据",
     "bullets": ["柜台常备煎茶", "玉露用来试饮"],
     "chart": {"kind": "pie", "categories": ["煎茶", "玉露", "玄米茶", "焙茶"],
               "values": [50, 22, 16, 12]}},
]
# fmt: on


def with_notes(slides):
    return [it | {"notes": f"{it['title']} …"} for it in slides]


def outline_of(slides):
    pages = [{"claim": it["title"], "source": it.get("source", "")} for it in slides]
    return {"title": slides[0]["title"], "pages": pages}


def hills(path):
    picture = Image.new("RGB", (1080, 680), "#e6efe4")
    pen = ImageDraw.Draw(picture)
    pen.ellipse((760, 90, 900, 230), "#f4d58d")
    for at, green in enumerate(("#a9c5a0", "#7fa878", "#588b5a", "#3a6b47")):
        left = -500 + 640 * (at % 2)
        pen.ellipse((left, 230 + 100 * at, left + 1500, 1500), green)
    picture.save(path)
    return path


def deck_of(slides, theme="paper", picture=None):
    points = tuple(Point(it["title"]) for it in slides)
    written = tuple(slide_from(*it, picture) for it in zip(with_notes(slides), points, strict=True))
    return Deck(title=points[0].claim, outline=points, slides=written, theme=theme)


def opened(data):
    return list(Presentation(BytesIO(data)).slides)
