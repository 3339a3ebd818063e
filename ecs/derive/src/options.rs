//! The words inside `#[component(..)]`, `#[resource(..)]` and `#[event(..)]`.

use syn::{DeriveInput, LitStr};

#[derive(Default)]
pub struct Options {
    pub name: Option<LitStr>,
    pub transient: bool,
    pub unhashed: bool,
    pub deref: bool,
    pub multi: bool,
    pub tracked: bool,
}

impl Options {
    pub fn parse(input: &DeriveInput, attribute: &str) -> syn::Result<Self> {
        let is_component = attribute == "component";
        let mut options = Self::default();
        for found in input.attrs.iter().filter(|found| found.path().is_ident(attribute)) {
            found.parse_nested_meta(|meta| {
                match meta.path.require_ident()?.to_string().as_str() {
                    "name" => options.name = Some(meta.value()?.parse()?),
                    "transient" => options.transient = true,
                    "unhashed" => options.unhashed = true,
                    "deref" => options.deref = true,
                    "multi" if is_component => options.multi = true,
                    "tracked" if is_component => options.tracked = true,
                    _ => {
                        let own = if is_component { "`multi`, `tracked`, " } else { "" };
                        return Err(meta.error(format!(
                            "unknown option; expected {own}`transient`, `unhashed`, `deref` or `name = \"..\"`"
                        )));
                    }
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}
