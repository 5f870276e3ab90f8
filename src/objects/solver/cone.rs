//! The two kinds of one-sided law that the interior-point method knows, each with its impulse and its velocity.
//!
//! Each law is a complementarity condition: impulse × velocity = 0. The method asks for a small positive product
//! instead, and keeps both strictly inside their bounds. That product is the duality gap, and "gap" means nothing else
//! in this method.
//!
//! In one of Newton's steps, each law is linearised into a spring. `compliance` caps that spring's stiffness, which
//! would otherwise grow beyond what a factorisation can resolve. It slows the last steps, but does not change where
//! they lead.

use glam::{DMat3, DVec3};

/// The law along the normal: an impulse and a speed of parting, neither of which is negative.
#[derive(Debug, Clone, Copy)]
pub struct Press {
    pub impulse: f64,
    pub speed: f64,
}

/// The law of friction, with a unit coefficient. The impulse's limit is the normal impulse, and the velocity's limit
/// becomes the speed of slip.
#[derive(Debug, Clone, Copy)]
pub struct Grip {
    pub impulse: ConeVector,
    pub velocity: ConeVector,
}

/// A vector that is no longer than its limit: a point of the second-order cone.
#[derive(Debug, Clone, Copy)]
pub struct ConeVector {
    pub limit: f64,
    pub vector: DVec3,
}

/// A [`Press`] in one step: its impulse changes by `stiffness` × (`aim` − its new speed − `lean` · its new slip).
#[derive(Debug, Clone, Copy)]
pub struct PressSpring {
    pub stiffness: f64,
    aim: f64,
    pub lean: DVec3,
    /// The speed that would give the wanted gap at the present impulse.
    centred_speed: f64,
}

/// A [`Grip`] in one step: its impulse changes by `stiffness` × (`aim` − its new slip) + `lean` × the rise in the
/// normal impulse.
#[derive(Debug, Clone, Copy)]
pub struct GripSpring {
    pub stiffness: DMat3,
    pub aim: ConeVector,
    pub lean: DVec3,
    limit_stiffness: f64,
    compliance: f64,
}

impl Press {
    pub fn gap(&self) -> f64 {
        self.impulse * self.speed
    }

    pub fn spring(&self, gap: f64, compliance: f64) -> PressSpring {
        let stiffness = (self.speed / self.impulse + compliance).recip();
        let aim = gap / self.impulse;
        PressSpring { stiffness, aim, lean: DVec3::ZERO, centred_speed: aim }
    }

    /// The change that goes with a new speed and a new slip.
    pub fn change(&self, spring: &PressSpring, speed: f64, slip: DVec3) -> Self {
        let impulse = spring.stiffness * (spring.aim - speed - spring.lean.dot(slip));
        Self { impulse, speed: spring.centred_speed - self.speed * (1.0 + impulse / self.impulse) }
    }

    /// The largest share of a change that keeps it within its bounds. It may be infinite.
    pub fn room_for(&self, change: &Self) -> f64 {
        let room = |value: f64, change: f64| if change < 0.0 { -value / change } else { f64::INFINITY };
        room(self.impulse, change.impulse).min(room(self.speed, change.speed))
    }

    pub fn advance(&mut self, share: f64, change: &Self) {
        self.impulse += share * change.impulse;
        self.speed += share * change.speed;
    }
}

impl PressSpring {
    /// The spring as if the point had to part by as much as its slip speeds up in this step. That makes the step's
    /// matrix symmetric, and so never singular. The steps then converge more slowly, but to the same answer.
    pub fn dilated(self, grip: &Grip, spring: &GripSpring) -> Self {
        Self {
            stiffness: (self.stiffness.recip() + spring.limit_stiffness.recip()).recip(),
            aim: self.aim + spring.aim.limit + spring.lean.dot(spring.aim.vector) - grip.velocity.limit,
            lean: spring.lean,
            ..self
        }
    }
}

impl Grip {
    /// A starting point with no friction and no slip.
    pub fn centred(normal_impulse: f64, gap: f64) -> Self {
        let on_axis = |limit: f64| ConeVector { limit, vector: DVec3::ZERO };
        Self { impulse: on_axis(normal_impulse), velocity: on_axis(gap / normal_impulse) }
    }

    pub fn gap(&self) -> f64 {
        self.impulse.limit * self.velocity.limit + self.impulse.vector.dot(self.velocity.vector)
    }

    /// Linearises it in the scaling of Nesterov and Todd (1997), which treats impulse and velocity alike. The 4 × 4
    /// stiffness has one eigenvalue for each of the two lines of the cone's surface in their plane, and one across that
    /// plane. The velocity's limit is then eliminated, since it is the impulse's limit that is given.
    pub fn spring(&self, gap: f64, compliance: f64) -> GripSpring {
        let (x, z) = (self.impulse, self.velocity);
        let (x_size, z_size) = (x.determinant().sqrt(), z.determinant().sqrt());
        let middle =
            ConeVector { limit: x.limit / x_size + z.limit / z_size, vector: x.vector / x_size - z.vector / z_size };
        let stretch = (middle.limit + middle.vector.length()).powi(2) / (2.0 + 2.0 * self.gap() / (x_size * z_size));
        let [near, far, across] =
            [stretch, stretch.recip(), 1.0].map(|factor| (z_size / (x_size * factor) + compliance).recip());
        let bearing = middle.vector.normalize_or_zero();
        let along = DMat3::from_cols(bearing * bearing.x, bearing * bearing.y, bearing * bearing.z);
        let scale = gap / (x_size * x_size);
        GripSpring {
            stiffness: across * (DMat3::IDENTITY - along) + (2.0 * near * far / (near + far)) * along,
            aim: ConeVector { limit: scale * x.limit, vector: -scale * x.vector },
            lean: (near - far) / (near + far) * bearing,
            limit_stiffness: 0.5 * (near + far),
            compliance,
        }
    }

    /// The change that goes with a new slip and a rise in the normal impulse.
    pub fn change(&self, spring: &GripSpring, slip: DVec3, rise: f64) -> Self {
        let shortfall = spring.aim.vector - slip;
        let impulse = ConeVector { limit: rise, vector: spring.stiffness * shortfall + spring.lean * rise };
        let limit = spring.aim.limit + spring.lean.dot(shortfall) - rise / spring.limit_stiffness;
        let velocity = ConeVector {
            limit: limit + spring.compliance * rise - self.velocity.limit,
            vector: slip + spring.compliance * impulse.vector - self.velocity.vector,
        };
        Self { impulse, velocity }
    }

    pub fn room_for(&self, change: &Self) -> f64 {
        self.impulse.room_for(change.impulse).min(self.velocity.room_for(change.velocity))
    }

    pub fn advance(&mut self, share: f64, change: &Self) {
        for (own, change) in [(&mut self.impulse, change.impulse), (&mut self.velocity, change.velocity)] {
            own.limit += share * change.limit;
            own.vector += share * change.vector;
        }
    }
}

impl ConeVector {
    /// Positive inside the cone, and 0 on its surface.
    fn determinant(self) -> f64 {
        let length = self.vector.length();
        (self.limit - length) * (self.limit + length)
    }

    /// The first positive root s of the determinant of self + s × change, which is a s² + 2 b s + c.
    fn room_for(self, change: Self) -> f64 {
        let a = change.determinant();
        let c = self.determinant();
        let b = self.limit * change.limit - self.vector.dot(change.vector);
        let divisor = (b * b - a * c).max(0.0).sqrt() - b;
        if divisor > 0.0 { c / divisor } else { f64::INFINITY }
    }
}
