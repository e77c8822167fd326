//! Touches a user's folder safely: confinement, text, undo and the jail.
