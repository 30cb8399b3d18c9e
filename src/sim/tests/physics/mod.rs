mod crates;
mod jumping;
mod manual;
mod platforms;
mod running;
mod slopes_and_steps;
mod streams;
