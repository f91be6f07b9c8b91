pub mod check;
pub mod dev;
pub mod image;
pub mod serve;
pub mod token;
pub mod worker;
