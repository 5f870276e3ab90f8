//! Checking the names and tags that filters use, since a misspelt one would quietly match nothing.

use std::collections::BTreeSet;

use super::filter::Filters;
use super::list::ObjectList;
use super::scatter::Scatter;
use super::spec::ObjectSpec;
use crate::scene::advice::advise;
use crate::scene::fault::{Checked, Fault, Within};

/// Every name and tag that something in the scene answers to.
pub struct KnownWords<'a>(BTreeSet<&'a str>);

impl<'a> KnownWords<'a> {
    pub fn of(listed: &'a ObjectList, scatters: &'a [Scatter]) -> Self {
        let of_listed = listed.objects.iter().map(|object| &object.filters);
        let of_scattered = scatters.iter().flat_map(|scatter| &scatter.members);
        let labels = of_listed.chain(of_scattered).flat_map(|filters| &filters.labels);
        Self(labels.map(String::as_str).chain(Filters::SCENERY).collect())
    }

    /// Checks the filters of an object and of all below it.
    pub fn check(&self, spec: &ObjectSpec) -> Checked<()> {
        for (key, words) in [
            ("collides_with", &spec.collides_with),
            ("ignores", &spec.ignores),
            ("collected_by", &spec.collected_by),
            ("reports_with", &spec.reports_with),
        ] {
            for (index, word) in words.iter().flatten().enumerate() {
                self.check_word(word).within(index).within(key)?;
            }
        }
        for (index, child) in spec.children.iter().enumerate() {
            self.check(child).within(index).within("children")?;
        }
        Ok(())
    }

    fn check_word(&self, word: &str) -> Checked<()> {
        if self.0.contains(word) {
            return Ok(());
        }
        let mend = match word {
            "particles" => "For particles, use `meets_particles`".to_owned(),
            _ => advise(word, self.0.iter().copied()),
        };
        Err(Fault::new(format!("no object has the name or tag \"{word}\". {mend}")))
    }
}
