//! Finds the declarations that the kernel knows by name.

use crate::environment::Environment;
use crate::fault::{Fault, Result};
use crate::library::Origin;
use crate::pinned::{Edition, Pin};
use crate::term::{Global, Inductive};

impl Environment {
    pub fn pinned(&self, pin: Pin) -> Result<Global> {
        let known = &self.pins.found[pin as usize];
        if let Some(global) = known.get() {
            return Ok(*global);
        }
        let (library, name, constructors) = pin.place(self.edition()?);
        let unusual = || Box::new(Fault::Unsupported(format!("an image without the usual {library}.{name}")));
        let library = Some(self.libraries.open(&library)?)
            .filter(|it| it.origin == Origin::Image)
            .ok_or_else(unusual)?;
        let global = self.find(library, name)?.ok_or_else(unusual)?;
        let declared =
            self.inductive(Inductive { block: global, index: 0 }).map_or(&[][..], |ty| &ty.constructors);
        if !declared.iter().map(|constructor| &constructor.name).eq(constructors) {
            return Err(unusual());
        }
        Ok(*known.get_or_init(|| global))
    }

    /// The image's libraries alone decide it: whatever else bears their names is passed over.
    fn edition(&self) -> Result<Edition> {
        if let Some(edition) = self.pins.edition.get() {
            return Ok(*edition);
        }
        let is_in_the_image = |edition| {
            self.libraries.open(&Pin::False.place(edition).0).is_ok_and(|it| it.origin == Origin::Image)
        };
        let edition = match [Edition::Rocq, Edition::Coq].map(is_in_the_image) {
            [true, true] => {
                return Err(Fault::Unsupported("an image with both Corelib and Coq".into()).into());
            }
            [false, true] => Edition::Coq,
            [true, false] => Edition::Rocq,
            [false, false] => {
                return Err(Fault::Unsupported("an image with neither Corelib nor Coq".into()).into());
            }
        };
        Ok(*self.pins.edition.get_or_init(|| edition))
    }

    pub fn pinned_type(&self, pin: Pin) -> Result<Inductive> {
        Ok(Inductive { block: self.pinned(pin)?, index: 0 })
    }
}
