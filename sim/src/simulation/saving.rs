//! Copies of a simulation: forks in memory, and snapshots.

use super::{Simulation, tick_schedule};
use crate::brains::BrainTypes;
use crate::error::Error;
use crate::lifecycle;
use crate::resources::Resources;

impl Simulation {
    /// A copy that goes on independently, with the same options and threads. Kept aside, it is a checkpoint for
    /// [`roll_back`](Self::roll_back). The two share their components until either changes them.
    pub fn fork(&self) -> Result<Self, Error> {
        let mut world = self.world.fork()?;
        lifecycle::restore_creatures(&mut world, self.world.the::<BrainTypes>().clone())?;
        let (threads, options, tracks_status) = (self.threads.clone(), self.options.clone(), self.tracks_status);
        Ok(Self { world, schedule: tick_schedule(&options, tracks_status), threads, options, tracks_status })
    }

    /// Goes back to a [`fork`](Self::fork), which can be used again. The ids of entities built since are issued again.
    pub fn roll_back(&mut self, checkpoint: &Self) -> Result<(), Error> {
        let tracks_status = self.tracks_status;
        self.world = checkpoint.fork()?.world;
        if tracks_status != checkpoint.tracks_status {
            self.tracks_status = checkpoint.tracks_status;
            self.track_status(tracks_status);
        }
        Ok(())
    }
}
