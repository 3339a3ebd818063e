//! The passes that visit only what is due.

use crate::factory::status::Part;

/// Names a set of due entities, which one system empties.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pass {
    /// Machines that may be able to start ask for power.
    Ask,
    Produce,
    FillChutes,
    EmptyChutes,
    Drop,
    Grab,
    /// Vehicles reach their stops.
    Arrive,
    /// The statuses of one part are taken.
    Timesheets(Part),
}

impl Pass {
    pub const INSERTER_TIMESHEETS: Self = Self::Timesheets(Part::Inserter);
    /// How many can be booked for a later tick. They come first.
    pub(super) const TIMED: usize = 5;
    const FIRST_TIMESHEETS: usize = 7;
    pub(super) const COUNT: usize = Self::FIRST_TIMESHEETS + Part::COUNT;

    #[inline(always)]
    pub(super) const fn index(self) -> usize {
        match self {
            Self::Produce => 0,
            Self::Drop => 1,
            Self::Grab => 2,
            Self::Arrive => 3,
            Self::EmptyChutes => 4,
            Self::Ask => 5,
            Self::FillChutes => 6,
            Self::Timesheets(part) => Self::FIRST_TIMESHEETS + part as usize,
        }
    }

    pub(super) fn all_timesheets() -> std::ops::Range<usize> {
        Self::FIRST_TIMESHEETS..Self::COUNT
    }
}

const _: () = assert!(Pass::COUNT <= u16::BITS as usize, "a watch has two bits for each pass");

/// Some changes to a ring, each with the passes that it concerns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Watch(pub(super) u32);

impl Watch {
    pub const NOTHING: Self = Self(0);
    pub(super) const ANY_FILLED: Self = Self(u16::MAX as u32);
    pub(super) const ANY_EMPTIED: Self = Self(!Self::ANY_FILLED.0);

    /// The ring has gained items.
    #[inline(always)]
    pub const fn filled(pass: Pass) -> Self {
        Self(1 << pass.index())
    }

    /// The ring has gained room.
    #[inline(always)]
    pub const fn emptied(pass: Pass) -> Self {
        Self(Self::filled(pass).0 << u16::BITS)
    }

    #[inline(always)]
    pub fn either(pass: Pass) -> Self {
        Self::filled(pass) | Self::emptied(pass)
    }

    /// As `|`, for constants.
    pub(super) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl std::ops::BitOr for Watch {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
