//! Particles in wedges and cones, on seams, and at periodic sides.

use glam::DVec3;
use serde_json::{Value, json};

use crate::support::{Lab, assert_near};
use crate::surfaces::{Grain, add_object, cone, quad, run_grains, sheet, wedge};

const DOWN: DVec3 = DVec3::NEG_Z;

fn cuboid(size: [f64; 3]) -> Value {
    json!({"type": "box", "size": size})
}

fn square(lab: &Lab, half_size: f64) -> Value {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| half_size * DVec3::new(x, y, 0.0));
    sheet(lab, "square", &quad(corners))
}

/// The second wall of a narrow wedge was taken for the far side of the first, and a cone's facets for four contacts.
#[test]
fn a_grain_comes_to_rest_in_any_wedge_or_cone() {
    const RADIUS: f64 = 0.05;
    let wedge = |degrees: f64| (degrees, wedge(degrees.to_radians(), 0.6));
    let cone = |facets: u32, degrees: f64| (degrees, cone(facets, degrees.to_radians(), 0.4));
    let rough = [wedge(9.0), wedge(20.0), wedge(80.0), cone(3, 20.0), cone(6, 37.0), cone(13, 30.0), cone(64, 37.0)];
    let smooth = [cone(90, 37.0), cone(12, 37.0), wedge(30.0)];
    let trials = rough.iter().map(|trial| ("default", trial)).chain(smooth.iter().map(|trial| ("smooth", trial)));

    let lab = Lab::new();
    let (mut objects, mut grains, mut heights) = (Vec::new(), Vec::new(), Vec::new());
    for (k, (material, (degrees, triangles))) in trials.enumerate() {
        let tip = 2.0 * k as f64 * DVec3::X;
        add_object(&mut objects, &sheet(&lab, &format!("m{k}"), triangles), tip);
        objects[k]["material"] = json!(material);
        heights.push(RADIUS / degrees.to_radians().sin());
        grains.push(Grain::new(tip + DVec3::new(0.001, 0.0005, heights[k] + 0.02), DVec3::ZERO));
    }
    let materials = json!({"default": {"rolling_friction": 0.1}, "smooth": {"friction": 0}});
    let scene = json!({"steps": 240, "report": {"every": 10}, "materials": materials, "objects": objects});
    let (samples, _) = run_grains(&lab, scene, RADIUS, &grains);
    for (k, height) in heights.iter().enumerate() {
        let top_speed = samples.iter().map(|sample| sample[k].velocity.length()).fold(0.0, f64::max);
        assert!(top_speed < 0.7, "trial {k} outruns its fall: {top_speed}");
        let end = samples.last().unwrap()[k];
        assert!(end.velocity.length() < 1e-4 && (end.position.z - height).abs() < 0.01, "trial {k} ends as {end:?}");
    }
}

#[test]
fn a_grain_that_is_pressed_through_a_sheet_comes_back() {
    const RADIUS: f64 = 0.01;
    let lab = Lab::new();
    let square = square(&lab, 0.1);
    let (mut objects, mut grains) = (Vec::new(), Vec::new());
    // An elastic linear contact is pressed in by v √(m / k).
    let stiffness = 1000.0;
    let mass = 2500.0 * 4.0 / 3.0 * std::f64::consts::PI * RADIUS.powi(3);
    for (k, overlap) in [0.9, 1.1, 1.4, 1.9].into_iter().enumerate() {
        let place = k as f64 * DVec3::X;
        add_object(&mut objects, &square, place);
        let speed = overlap * RADIUS * (stiffness / mass).sqrt();
        grains.push(Grain::new(place + DVec3::new(0.003, 0.001, 0.011), speed * DOWN));
    }
    let scene = json!({
        "steps": 4, "substeps": 50, "gravity": [0, 0, 0], "objects": objects,
        "materials": {"default": {"restitution": 1}}, "contact": {"model": "linear", "stiffness": stiffness},
    });
    let (samples, _) = run_grains(&lab, scene, RADIUS, &grains);
    for (start, end) in grains.iter().zip(samples.last().unwrap()) {
        assert!((end.velocity + start.velocity).length() < 0.01 * start.velocity.length(), "{start:?} ends as {end:?}");
    }
}

/// Each of two flush surfaces gave a contact of its own, with twice the damping.
#[test]
fn flush_surfaces_give_one_rebound_and_the_object_takes_the_load() {
    let lab = Lab::new();
    let mut objects = Vec::new();
    // Over the terrain, which lies on the floor: four tiles, two boxes in one another, and a sheet.
    for (x, y) in [(0.9, -0.1), (1.1, -0.1), (0.9, 0.1), (1.1, 0.1)] {
        add_object(&mut objects, &cuboid([0.2, 0.2, 0.1]), DVec3::new(x, y, -0.05));
    }
    add_object(&mut objects, &cuboid([0.2, 0.2, 0.1]), DVec3::new(2.0, 0.0, -0.05));
    add_object(&mut objects, &cuboid([0.3, 0.1, 0.6]), DVec3::new(2.0, 0.0, -0.3));
    add_object(&mut objects, &square(&lab, 0.1), 3.0 * DVec3::X);
    let scene = json!({
        "steps": 4, "report": {"every": 1}, "gravity": [0, 0, 0], "objects": objects,
        "domain": {"min": [-1, -1, 0], "max": [5, 1, 1]},
        "terrain": {"heights": [[0, 0], [0, 0]], "size": [5, 2], "origin": [-1, -1]},
    });
    // The grain at 4 meets the terrain's edge, and the last one the floor alone.
    let mut grains = [0.0, 1.0, 1.0005, 2.0, 3.0, 4.0, 4.5].map(|x| Grain::new(DVec3::new(x, 0.0, 0.011013), DOWN));
    grains[2].position.y = 0.05;
    let (samples, report) = run_grains(&lab, scene, 0.01, &grains);
    let ends = samples.last().unwrap();
    let alone = ends[6].velocity;
    assert!((alone.z - 0.3).abs() < 0.01, "{alone}");
    assert!(ends.iter().all(|end| end.velocity.distance(alone) < 1e-3), "{ends:?}");
    assert!(report["samples"][1]["objects"]["o6"]["particle_force"][2].as_f64().unwrap() < -1.0);
}

#[test]
fn a_fill_a_sensor_and_a_sink_reach_across_a_periodic_side() {
    let lab = Lab::new();
    let domain = json!({"min": [0, 0, 0], "max": [1, 1, 1], "sides": {"x": "periodic"}});
    let post = json!({"name": "post", "shape": cuboid([0.4, 0.4, 1.0]), "position": [0, 0.5, 0.5]});
    let fill = json!({"name": "g", "radius": 0.04, "count": 300, "fill": {"min": [0, 0, 0], "max": [1, 1, 1]}});
    let start = lab.run(&json!({"steps": 0, "domain": domain, "objects": [post], "particles": [fill]}), &[]);
    assert_near(&start["final"]["contacts"]["max_overlap"], &[0.0], 0.0);

    // The first grain crosses the sensor and the side, the second stops short of the side, and the sink takes the third.
    let meter = json!({"name": "meter", "shape": cuboid([0.2, 0.4, 0.2]), "position": [0, 0.3, 0.5], "sensor": true});
    let drain = json!({"name": "drain", "shape": cuboid([0.2, 0.2, 0.2]), "position": [0, 0.8, 0.5], "sink": true});
    let grains =
        [(0.2, 1.0), (0.4, 0.2), (0.8, 0.2)].map(|(y, speed)| Grain::new(DVec3::new(0.85, y, 0.5), speed * DVec3::X));
    let scene = json!({"steps": 100, "gravity": [0, 0, 0], "domain": domain, "objects": [meter, drain]});
    let (_, report) = run_grains(&lab, scene, 0.01, &grains);
    let sensors = &report["final"]["sensors"];
    let counts = json!([sensors["meter"]["passed"], sensors["meter"]["inside"], sensors["drain"]["passed"]]);
    assert_eq!(counts, json!([1, 1, 1]));
}

/// The message asked for two diameters, and then 2.1 were demanded.
#[test]
fn the_shortest_period_is_two_diameters() {
    let scene = |high: f64| {
        json!({
            "steps": 2, "domain": {"min": [0.1, 0, 0], "max": [high, 1, 1], "sides": {"x": "periodic"}},
            "particles": [{"name": "g", "radius": 0.05, "positions": [[0.2, 0.5, 0.5]]}],
        })
    };
    let lab = Lab::new();
    lab.refuses(&scene(0.299), &["periodic", "at least 0.2 m", "two of their diameters"]);
    assert_eq!(lab.run(&scene(0.3), &[])["final"]["particles"]["g"]["count"], 1);
}

/// Under the foot of a cliff, it depended on the skin of the lists whether a grain was pushed out.
#[test]
fn a_grain_that_is_placed_under_the_ground_is_pushed_out_only_if_it_touches_it() {
    const RADIUS: f64 = 0.3;
    let row = [0, 0, 0, 5, 5, 5];
    let scene = json!({"steps": 2, "terrain": {"heights": [row, row], "size": [5, 8]}});
    // The cliff rises by 5 from x = 2 to 3. Its plane is within a radius of all these grains, but its foot is not.
    let depths = [0.1, 0.29, 0.31, 0.33, 0.36, 0.4, 0.5, 1.0];
    let grain = |(k, depth): (usize, f64)| Grain::new(DVec3::new(2.02, 0.5 + k as f64, -depth), 5.0 * DOWN);
    let grains: Vec<Grain> = depths.into_iter().enumerate().map(grain).collect();
    let (samples, _) = run_grains(&Lab::new(), scene, RADIUS, &grains);
    for (depth, end) in depths.iter().zip(samples.last().unwrap()) {
        assert_eq!(end.velocity.x < 0.0, *depth < RADIUS, "from {depth} m down: {end:?}");
    }
}
