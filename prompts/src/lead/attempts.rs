//! Asks a model again, with the reason, after a reply that did not work.

use super::Form;

pub struct Attempts {
    form: Form,
    left: usize,
    tried: Vec<String>,
}

impl Attempts {
    pub fn new(form: Form, most: usize) -> Self {
        Self { form, left: most, tried: Vec::new() }
    }

    /// `None` once the attempts are used up, or the model gives no reply or only repeats one.
    pub async fn next<E, F>(&mut self, fill: impl FnOnce(Form) -> F) -> Result<Option<String>, E>
    where
        F: Future<Output = Result<Option<String>, E>>,
    {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        let reply = fill(self.form.clone()).await?.filter(|reply| !self.tried.contains(reply));
        self.tried.extend(reply.clone());
        Ok(reply)
    }

    /// The next attempt sees the latest reply, and this.
    pub fn reject(&mut self, feedback: String) {
        if let Some(reply) = self.tried.last() {
            self.form.follow_with(reply, feedback);
        }
    }

    /// The next attempt is of another form, to which the same reply may be right.
    pub fn start_over(&mut self, form: Form) {
        *self = Self::new(form, self.left);
    }
}
