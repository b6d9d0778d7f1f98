//! The methods that minimise the objective. Each knows only how to make one iteration.

pub mod cd;
mod cg;
pub mod momentum;
mod nesterov;
pub mod sampler;
pub mod sgd;
mod step;
pub mod svrg;

use cd::{CoordinateDescent, Gram};
use cg::ConjugateGradient;
use momentum::Momentum;
pub use nesterov::Acceleration;
use sampler::Sampler;
use sgd::Sgd;
pub use step::{MAX_HALVINGS, Outcome};
use svrg::Svrg;

use super::objective::{Iterate, Objective};
use crate::error::Result;
use crate::options::{Algorithm, TrainOptions};

pub enum Method {
    Cd(Box<CoordinateDescent>),
    Cg(Box<ConjugateGradient>),
    Svrg(Box<Svrg>),
    Momentum(Box<Momentum>),
    Sgd(Box<Sgd>),
}

impl Method {
    pub async fn new(
        objective: &Objective<'_>,
        point: &Iterate,
        options: &TrainOptions,
    ) -> Result<Self> {
        let rate = options.learning_rate;
        let sampler = || Sampler::new(objective, point, options.seed.unwrap_or(0));
        Ok(match options.algorithm() {
            Algorithm::Cd => Self::Cd(CoordinateDescent::new(objective, options)?.into()),
            Algorithm::Cg => Self::Cg(ConjugateGradient::new(objective, point)?.into()),
            Algorithm::Momentum => Self::Momentum(Momentum::new(objective, rate).await?.into()),
            Algorithm::Svrg => Self::Svrg(
                Svrg::new(objective, sampler().await?, rate, options.stage_size())?.into(),
            ),
            algorithm @ (Algorithm::Sgd | Algorithm::Adagrad) => {
                let (adaptive, tolerance) = (algorithm == Algorithm::Adagrad, options.tolerance());
                let sampler = sampler().await?;
                Self::Sgd(Sgd::new(objective, point, sampler, adaptive, rate, tolerance)?.into())
            }
            Algorithm::Auto | Algorithm::Gbdt | Algorithm::Goss => {
                unreachable!("the algorithm is not of the linear family")
            }
        })
    }

    /// Gets ready for another penalty.
    pub async fn restart(
        &mut self,
        objective: &Objective<'_>,
        point: &Iterate,
        options: &TrainOptions,
    ) -> Result<()> {
        match self {
            Self::Cd(method) => method.restart(),
            _ => *self = Self::new(objective, point, options).await?,
        }
        Ok(())
    }

    /// Offers the Gram matrix of a quadratic objective, which saves working it out.
    pub fn lend(&mut self, gram: Gram) {
        if let Self::Cd(method) = self {
            method.lend(gram);
        }
    }

    pub async fn step(
        &mut self,
        objective: &Objective<'_>,
        point: &mut Iterate,
    ) -> Result<Outcome> {
        match self {
            Self::Cd(method) => method.step(objective, point).await,
            Self::Cg(method) => method.step(objective, point).await,
            Self::Svrg(method) => method.step(objective, point).await,
            Self::Momentum(method) => method.step(objective, point).await,
            Self::Sgd(method) => method.step(objective, point).await,
        }
    }

    /// After how many iterations [`Acceleration`] is to speed the method up, if at all.
    pub fn acceleration_delay(&self) -> Option<u32> {
        match self {
            Self::Cd(method) => method.acceleration_delay(),
            Self::Svrg(method) => method.acceleration_delay(),
            Self::Cg(_) | Self::Momentum(_) | Self::Sgd(_) => None,
        }
    }

    /// Whether it only comes close to the minimum, in passes that often bring no decrease.
    pub fn is_approximate(&self) -> bool {
        matches!(self, Self::Sgd(_))
    }

    /// Whether its iterations may cost far less than the gradient that a certificate needs.
    pub fn skips_columns(&self, objective: &Objective<'_>) -> bool {
        matches!(self, Self::Cd(_)) && objective.penalty.l1 > 0.0
    }

    /// Whether a certificate costs little beside an iteration, and so is worth trying after each.
    pub fn certifies_cheaply(&self, objective: &Objective<'_>) -> bool {
        matches!(self, Self::Cd(method) if method.needs_gradient(objective))
    }
}
