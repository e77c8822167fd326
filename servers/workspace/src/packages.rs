//! Which Python packages are safe to suggest. Any other name may be a model's invention, or the user's own
//! module, and a stranger may have published something under it.

use std::ops::ControlFlow;

use crate::{EntryKind, Workspace, is_clutter};

/// Each package, with the module that it is imported as where that differs.
const WELL_KNOWN: &str = "\
    altair arrow babel beautifulsoup4:bs4 bokeh chardet click duckdb faker geopandas h5py html5lib httpx humanize \
    imageio jinja2 lxml markdown matplotlib mpmath networkx nltk numba numpy odfpy:odf opencv-python-headless:cv2 \
    opencv-python:cv2 openpyxl pandas pdfplumber pillow:PIL plotly polars pyarrow pydantic pymupdf:fitz pypdf \
    pypdf2:PyPDF2 pytest python-dateutil:dateutil python-docx:docx python-pptx:pptx pytz pyyaml:yaml qrcode regex \
    reportlab requests rich scikit-image:skimage scikit-learn:sklearn scipy seaborn shapely sqlalchemy statsmodels \
    sympy tabulate toml tqdm tzdata unidecode wordcloud xlrd xlsxwriter xlwt xmltodict";
const MAX_SEARCHED: usize = 50_000;

fn well_known() -> impl Iterator<Item = (&'static str, &'static str)> {
    WELL_KNOWN.split_whitespace().map(|entry| entry.split_once(':').unwrap_or((entry, entry)))
}

/// One spelling for all that pip takes to be the same name.
pub fn normal_name(package: &str) -> String {
    package.to_lowercase().replace(['_', '.'], "-")
}

pub fn is_well_known(package: &str) -> bool {
    well_known().any(|(known, _)| known == normal_name(package))
}

pub fn package_of_module(module: &str) -> Option<&'static str> {
    well_known().find_map(|(package, known)| (known == module).then_some(package))
}

/// The path of the workspace's own module of this name: a file, or a folder that holds Python.
pub fn own_module(workspace: &Workspace, module: &str) -> Option<String> {
    let (mut found, mut searched) = (None, 0);
    // A folder that cannot be listed has no modules.
    let _ = workspace.walk(".", |prefix, entries| {
        entries.retain(|entry| !is_clutter(&entry.name) && entry.name != "site-packages");
        let mut stems = entries
            .iter()
            .filter(|entry| entry.kind != EntryKind::Folder)
            .filter_map(|entry| entry.name.strip_suffix(".py"));
        let folder = prefix.trim_end_matches('/');
        if folder.rsplit('/').next() == Some(module) && stems.clone().next().is_some() {
            found = Some(folder.to_owned());
        } else if stems.any(|stem| stem == module) {
            found = Some(format!("{prefix}{module}.py"));
        }
        searched += entries.len();
        if found.is_some() || searched > MAX_SEARCHED {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    found
}
