mod driving;
mod going_on;
mod labels;
mod refusals;
mod splitting;
