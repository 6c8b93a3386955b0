//! The author's images and linked files, which a build copies into its output.

use super::content::Document;
use super::drawn::Provenance;
use super::edition::{Audience, Edition, OWN_FILES};
use super::tree::Destination;
use crate::error::{Error, Result, all};
use crate::files::{Files, Inputs, image_type};

impl Document {
    /// The author's images and linked files, at the paths by which `report.md` refers to them.
    pub(crate) fn own_files(&self, inputs: &Inputs) -> Result<Files> {
        // A file that only the students' edition lacks should fail the build too.
        Edition::new(self, Audience::Student).own_files(inputs)?;
        Edition::new(self, Audience::Solutions).own_files(inputs)
    }
}

impl Edition {
    /// The author's files that the edition shows or links to.
    pub fn own_files(&self, inputs: &Inputs) -> Result<Files> {
        let images = self.images.iter().filter(|image| matches!(image.provenance, Provenance::Author));
        let images = images.map(|image| (&image.link, true));
        let files = images.chain(self.downloads.iter().map(|link| (link, false))).filter_map(|(link, is_image)| {
            let Destination::File(path) = &link.target else { return None };
            let bytes = own_file(path.strip_prefix(OWN_FILES)?, is_image, inputs);
            Some(bytes.map(|bytes| (path.clone(), bytes)).map_err(|error| link.origin.blame(error)))
        });
        all(files).map(Files::from_iter)
    }
}

fn own_file(path: &str, is_image: bool, inputs: &Inputs) -> Result<Vec<u8>> {
    // A browser shows these too, though a handout does not.
    const OTHER_IMAGES: [&str; 3] = [".avif", ".bmp", ".ico"];
    let bytes = inputs.attachment(path)?.ok_or_else(|| {
        let error = Error::new(format!("there is no file `{path}` in the project's `templates/` or `cases/`"));
        let nearest = crate::error::nearest(path, inputs.files.keys().map(String::as_str));
        error.hint(nearest.map_or("a path starts from `templates/`".into(), |path| format!("did you mean `{path}`?")))
    })?;
    let is_shown = || image_type(&bytes).is_some() || OTHER_IMAGES.iter().any(|end| path.to_lowercase().ends_with(end));
    if is_image && !is_shown() { Err(not_an_image(path)) } else { Ok(bytes) }
}

pub(crate) fn not_an_image(name: &str) -> Error {
    Error::new(format!("`{name}` is not a PNG, JPEG, GIF, WebP or SVG image")).hint("save it as one, or link to it")
}
