//! Finds the declarations that the kernel knows by name.

use crate::environment::Environment;
use crate::fault::{Fault, Result};
use crate::library::Origin;
use crate::pinned::Pin;
use crate::term::{Global, Inductive};

impl Environment {
    pub fn pinned(&self, pin: Pin) -> Result<Global> {
        let known = &self.pins[pin as usize];
        if let Some(global) = known.get() {
            return Ok(*global);
        }
        let (library, name, constructors) = pin.place();
        let unusual = || Box::new(Fault::Unsupported(format!("an image without the usual {library}.{name}")));
        let library = Some(self.libraries.open(library)?)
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

    pub fn pinned_type(&self, pin: Pin) -> Result<Inductive> {
        Ok(Inductive { block: self.pinned(pin)?, index: 0 })
    }
}
