//! What can be switched on: servers, their packages, and models.
