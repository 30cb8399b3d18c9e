mod crates;
mod jumping;
mod machines;
mod manual;
mod platforms;
mod running;
mod slopes_and_steps;
mod streams;
