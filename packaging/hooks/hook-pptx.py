from PyInstaller.utils.hooks import collect_data_files

datas = collect_data_files("pptx")
# It reads `oxml/../templates`, which fails outside Windows unless `oxml` is a real folder.
datas += [(source, "pptx/oxml") for source, _place in datas if source.endswith("py.typed")]
