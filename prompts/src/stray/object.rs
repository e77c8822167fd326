//! Decides, as early as it can, whether an object in the text is a call.

use super::outline::{Outline, Part};
use super::passage::Passage;
use super::wrapping::Wrapping;
use super::{PREFIX, declared};
use crate::ToolSpec;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Undecided,
    /// It has ended, and is meant as a call, though it may be broken.
    Call,
    /// The same, provided that the reply holds nothing else.
    CallIfAlone,
    Text,
}

#[derive(Clone, Copy, PartialEq)]
enum Name {
    /// Of a declared tool, and with the prefix, so it can mean nothing else.
    Full,
    /// Of a declared tool, but perhaps an ordinary word too.
    Bare,
    /// With the prefix, but not declared.
    Undeclared,
}

pub(super) struct Object {
    outline: Outline,
    name: Option<Name>,
    has_arguments: bool,
    is_vouched_for: bool,
    is_listed: bool,
    opens_reply: bool,
}

impl Object {
    pub(super) fn new(wrapping: &Wrapping, opens_reply: bool) -> Self {
        Self {
            outline: Outline::default(),
            name: None,
            has_arguments: false,
            is_vouched_for: wrapping.vouches(),
            is_listed: wrapping.is_listed,
            opens_reply,
        }
    }

    pub(super) fn step(&mut self, ch: char, tools: &[ToolSpec]) -> Verdict {
        if let Some(part) = self.outline.step(ch)
            && !self.is_certain()
            && !self.admit(part, tools)
        {
            return Verdict::Text;
        }
        if self.outline.depth > 0 {
            Verdict::Undecided
        } else if self.is_certain() || self.is_plainly_named() {
            Verdict::Call
        } else if self.name == Some(Name::Undeclared) && self.has_arguments {
            Verdict::CallIfAlone
        } else {
            Verdict::Text
        }
    }

    /// Whether it is plainly a call, though the reply ended inside it.
    pub(super) fn is_attempt(&self) -> bool {
        let is_cut_in_name = self.outline.unfinished_name().is_some_and(|name| name.starts_with(PREFIX));
        self.is_vouched_for || self.name.is_some() || is_cut_in_name
    }

    /// The rest of an object that is no call, and of the list around it.
    pub(super) fn into_data(mut self) -> Passage {
        self.outline.depth += usize::from(self.is_listed);
        Passage::Data(self.outline)
    }

    /// Whether it may still be a call with this part.
    fn admit(&mut self, part: Part, tools: &[ToolSpec]) -> bool {
        match part {
            Part::Name(name) => {
                self.name = match (declared(tools, &name).next(), name.starts_with(PREFIX)) {
                    (Some(_), true) => Some(Name::Full),
                    (Some(_), false) => Some(Name::Bare),
                    (None, true) if self.opens_reply => Some(Name::Undeclared),
                    (None, _) => None,
                };
                self.name.is_some()
            }
            Part::Arguments => {
                self.has_arguments = true;
                true
            }
            Part::Description => false,
            Part::Other => self.is_plainly_named(),
        }
    }

    fn is_certain(&self) -> bool {
        self.is_vouched_for || self.has_arguments && matches!(self.name, Some(Name::Full | Name::Bare))
    }

    /// In a list, names with no arguments are more likely an answer about the tools.
    fn is_plainly_named(&self) -> bool {
        self.name == Some(Name::Full) && !self.is_listed
    }
}
