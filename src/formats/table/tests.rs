use glam::DVec3;

use super::length::MAX_ROWS;
use super::*;
use crate::text::damage::{assert_refused, feed};

fn parse(text: &str) -> Result<Table, String> {
    super::parse(text, MAX_ROWS, super::Subject::Particle)
}

fn spheres(text: &str) -> Vec<(DVec3, Option<f64>)> {
    let table = parse(text).unwrap_or_else(|why| panic!("{text:?}: {why}"));
    table.rows.iter().map(|row| (row.position, row.radius)).collect()
}

#[test]
fn tables_as_programs_save_them_give_the_same_particles() {
    let wanted = [(DVec3::new(1.5, 1.0, -2.0), Some(0.25)), (DVec3::new(2.5, 0.0, 3.0), Some(0.125))];
    for text in [
        "x,y,z,radius\n1.5,1,-2,0.25\n2.5,0,3,0.125\n",
        "sep=;\nX;Y;Z;Radius;\n1,5;1;-2;0,25;\n;;;;\n2,5;0;3;0,125;",
        "Bed in x, y, z\n\nr\tz\ty\tx\n0.25\t-2\t1\t1.5\n\n1.25E-01\t3\t0\t2.5",
        "\"x\", \"y\", \"z\", \"radius\", \"note\"\n1.5, 1, -2, .25, \"big, \"\"round\"\"\nstone\"\n2.5, 0, 3, .125, 5\" ball\n",
        "x,y,z,radius\n\"1,5\",1,-2,\"0,25\"\n\"2,5\",0,3,\"0,125\"\n",
        "# x y z radius\n  1.5   1 -2  0.25\n# a comment\n  2.5\t0  3  0.125 \n",
        "id,x,y,z,radius\n#1,1.5,1,-2,0.25\n# a comment, \"with a quote\n#2,2.5,0,3,0.125\n",
        "note x y z radius\n\"a  b\"  1.5 1 -2 0.25\n\"\" 2.5 0 3 0.125\n",
        "ITEM: TIMESTEP\n0\nITEM: ATOMS id x y z diameter\n1 1.5 1 -2 0.5\n2 2.5 0 3 0.25\n",
        ",Points:0,Points:1,Points:2,radius\n0,1.5,1,-2,0.25\n1,2.5,0,3,0.125\n",
        "Position.X (mm),y [cm],z_m,Radius/mm\n1500,100,-2,250\n2500,0,3,125\n",
        "x|y|z|radius\nmm|m|m|cm\n1500|1|-2|25\n2500|0|3|12.5\n",
        "x (mm),y (cm),z,diameter (mm)\nmm,-,m,mm\n1500,100,-2,500\n2500,0,3,250\n",
    ] {
        assert_eq!(spheres(text), wanted, "{text:?}");
    }
}

#[test]
fn one_number_with_both_marks_settles_the_thousands_of_all() {
    for text in ["x;y\n2.500;0,125\n1.234,5;-1.000\n", "x\ty\n2,500\t0.125\n1,234.5\t-1,000\n"] {
        assert_eq!(spheres(text), [(DVec3::new(2500.0, 0.125, 0.0), None), (DVec3::new(1234.5, -1000.0, 0.0), None)]);
    }
}

#[test]
fn rows_keep_their_line_motion_and_group() {
    let table = parse("title\nid,x,y,vx,wz,group,colour\n\n0,1,2,3,4,5,\"a\nb\"\n1,6,7,,,sand,red\n").unwrap();
    let (velocity, spin) = (Some(3.0 * DVec3::X), Some(4.0 * DVec3::Z));
    let first = Row { line: 4, position: DVec3::new(1.0, 2.0, 0.0), radius: None, velocity, spin, group: Some(5) };
    let second = Row { line: 6, position: DVec3::new(6.0, 7.0, 0.0), velocity: None, spin: None, group: None, ..first };
    assert_eq!((table.rows, table.has_z), (vec![first, second], false));
    assert!(table.warnings[0].starts_with("line 2: ignoring \"colour\"."), "{:?}", table.warnings);
}

#[test]
fn mistakes_name_their_line_and_cause() {
    assert_refused(parse("x,y,z\n1,1,1\n2,oops,2\n"), &["line 3", "y is \"oops\""]);
    assert_refused(parse("x,y\n\n1,1\n# note\n\n2,oops"), &["line 6", "oops"]);
    assert_refused(parse("1,2,3\n"), &["line 1", "header"]);
    assert_refused(parse("x,y,z\n"), &["no particle"]);
    assert_refused(parse("x,y,z\n1,5,2,3\n"), &["line 2", "4 cells", "decimal commas"]);
    assert_refused(parse("x,y,z,radius\n1,1,1,1\n1,1,1"), &["line 3", "ends before the column radius"]);
    assert_refused(parse("x,y,z\n1,,3\n"), &["line 2", "y is blank"]);
    assert_refused(parse("x,y,radius\n1,1,-1\n"), &["radius is \"-1\"", "above 0"]);
    assert_refused(parse("x,y,radius,diameter\n1,1,1,2\n"), &["line 1", "both give radius"]);
    assert_refused(parse("x (mm),y\ncm,cm\n1,1\n"), &["line 2", "x (mm)", "differs"]);
    assert_refused(parse("x (furlong),y\n1,1\n"), &["furlong"]);
    assert_refused(parse("x\ty\n1,234\t2\n"), &["line 2", "ambiguous"]);
}

#[test]
fn totals_are_left_out_with_a_warning() {
    let body = "id,x,y,z,radius,note\n1,1,1,1,0.25,\n2,3,1,2,0.25,\n";
    for (footer, warning) in [
        ("Total,4,2,3,0.5,", "line 4: ignoring the row \"Total\""),
        ("\nGrand total:,,,,0.5,", "line 5: ignoring the row \"Grand total:\""),
        (",Summe,2,3,0.5,", "\"Summe\""),
        ("Mean,2,1,1.5,0.25,\nMax,3,1,2,0.25,", "\"Mean\", which sums up others, and 1 more"),
        ("Yhteensä,4,2,3,0.5,", "ignoring the row \"Yhteensä\""),
        (",4,2,3,0.5,", "ignoring this row"),
        ("3,4,2,3,0.5,total", "ignoring the row \"total\""),
    ] {
        let table = parse(&format!("{body}{footer}")).unwrap();
        assert_eq!(table.rows, parse(body).unwrap().rows, "{footer}");
        assert!(table.warnings[1].contains(warning), "{:?}", table.warnings);
    }
}

#[test]
fn a_row_that_may_be_a_total_is_kept_with_a_warning_and_others_without() {
    for (text, wanted) in [
        ("x,y,radius\n1,1,0.25\n3,1,0.25\n4,2,0.5", Some("is the sum of those above")),
        ("id,x,y\n1,1,1\n2,3,1\nKeskiarvo,2,1", Some("\"Keskiarvo\"")),
        ("x,y\n1,0\n0,1\n1,1", None),
        ("id,x,y\nAnna,1,1\nTotal station 2,3,1\nMax,2,5", None),
    ] {
        let table = parse(text).unwrap();
        assert_eq!((table.rows.len(), table.warnings.len()), (3, wanted.iter().count()), "{text}");
        assert!(wanted.is_none_or(|wanted| table.warnings[0].contains(wanted)), "{:?}", table.warnings);
    }
}

#[test]
fn red_is_no_radius() {
    let radius = |names: &str| spheres(&format!("x y z {names}\n0 0 0 1 2 3 4"))[0].1;
    assert_eq!(["r g b a", "B G R a", "r a g b"].map(radius), [None; 3]);
    assert_eq!(["R G B radius", "R G B r"].map(radius), [Some(4.0); 2]);
    assert_eq!(["r r g b", "r red green blue", "r(m) a g b", "r g mass n"].map(radius), [Some(1.0); 4]);
}

#[test]
fn numbered_components_count_from_where_the_header_starts() {
    let velocity = |names: &str| parse(&format!("x y {names}\n0 0 1 2 3")).unwrap().rows[0].velocity;
    for names in ["v:0 v:1 v:2", "v_0 v_1 v_2", "v1 v2 v3", "velocity1 velocity2 velocity3", "xvel vel1 vz"] {
        assert_eq!(velocity(names), Some(DVec3::new(1.0, 2.0, 3.0)), "{names}");
    }
    assert_eq!(velocity("v0 v1 mass"), None);
}

/// A frame of one atom.
fn dump(bounds: &str, names: &str, atom: &str) -> String {
    format!(
        "ITEM: TIMESTEP\n500\nITEM: NUMBER OF ATOMS\n1\nITEM: BOX BOUNDS {bounds}\n\
         ITEM: ATOMS id type {names}\n7 2 {atom}\n"
    )
}

#[test]
fn every_kind_of_coordinates_in_a_dump_gives_the_position() {
    let plain = "pp pp ff\n0 2\n0 4\n-1 1";
    // Its edges are (2, 0, 0), (1, 4, 0) and (-0.5, 1, 2), from the corner (0, 0, -1).
    let tilted = "xy xz yz pp pp pp\n-0.5 3 1\n0 5 -0.5\n-1 1 1";
    let general = "abc origin pp pp pp\n2 0 0 0\n1 4 0 0\n-0.5 1 2 -1";
    for (bounds, names, atom, wanted) in [
        (plain, "xs ys zs", "0.25 0.5 0.75", [0.5, 2.0, 0.5]),
        (plain, "xsu ysu zsu", "1.25 -0.5 0.75", [2.5, -2.0, 0.5]),
        (plain, "xu yu zu", "9 8 7", [9.0, 8.0, 7.0]),
        (plain, "xs ys zs x y z", "0.5 0.5 0.5 1 2 0", [1.0, 2.0, 0.0]),
        (plain, "xs ys", "0.25 0.5", [0.5, 2.0, 0.0]),
        (tilted, "xs ys zs", "0.25 0.5 0.75", [0.625, 2.75, 0.5]),
        (general, "xs ys zs", "0.25 0.5 0.75", [0.625, 2.75, 0.5]),
    ] {
        let row = parse(&dump(bounds, names, atom)).unwrap().rows[0];
        assert_eq!((row.position.to_array(), row.group), (wanted, Some(2)), "{bounds} {names}");
    }
    assert_refused(parse("ITEM: ATOMS xs ys zs\n0 0 0"), &["line 1", "BOX BOUNDS"]);
}

#[test]
fn the_last_frame_of_a_dump_is_read_in_its_own_box() {
    let first = dump("\n0 1\n0 1\n0 1", "xs ys zs", "0.1 0.1 0.1").replace("500", "0");
    let last = dump("\n0 2\n0 4\n0 8", "xs ys zs", "0.5 0.5 0.5");
    let table = parse(&format!("{first}{first}{last}ITEM: TIMESTEP\n")).unwrap();
    assert_eq!(
        table.rows.iter().map(|row| (row.line, row.position)).collect::<Vec<_>>(),
        [(30, [1.0, 2.0, 4.0].into())]
    );
    assert_eq!(table.warnings, ["line 29: the dump has 3 frames, and only the last is read, of timestep 500"]);

    let doubtful = parse(&format!("ITEM: UNITS\ncgs\n{}", last.replace("ATOMS\n1", "ATOMS\n2"))).unwrap();
    assert!(doubtful.warnings[0].contains("2 atoms, but has 1") && doubtful.warnings[1].contains("cgs"));
}

#[test]
fn a_table_that_is_far_too_long_is_refused_before_any_row_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bed.csv");
    let read = |first_row: &str, more: usize| {
        std::fs::write(&path, format!("x,y\n{first_row}\n{}", "1,1\n".repeat(more))).unwrap();
        read_particle_table(&path, Limits { rows: 1000, particles: MAX_ROWS, group: None })
    };
    assert_eq!(read("0,0", 999).unwrap().rows.len(), 1000);
    assert_refused(read("0,0", 1000), &["line 1002", "limit of 1000"]);
    assert_refused(read("0,oops", 2000), &["bed.csv", "limit of 1000"]);
}

#[test]
fn micrometres_read_as_excel_saves_them() {
    for bytes in [&b"x (\xb5m);y (\xb5m)\r\n5;2\r\n"[..], b"Gr\xf6\xdfe\r\nx_\xb5m;y_\xb5m\r\n5;2\r\n"] {
        assert_eq!(spheres(&text::from_bytes(bytes)), [(DVec3::new(5e-6, 2e-6, 0.0), None)]);
    }
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    for last_note in ["small", "\"small", "5\" ball"] {
        assert_refused(parse(&format!("x,y,note\n0,0,\n1,1,\"big\n2,2,{last_note}\n")), &["line 3", "quote"]);
    }
    assert_eq!(spheres("x,y,note\n1,1,\"big\n \" \n2,2,\"\n\"").len(), 2);
}

#[test]
fn workbooks_and_archives_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bed.csv");
    for (start, advice) in [(&b"PK\x03\x04sheet"[..], "save the sheet as CSV"), (b"\x1f\x8b\x08\0", "gzip")] {
        std::fs::write(&path, start).unwrap();
        assert_refused(read_particle_table(&path, Limits::new(MAX_ROWS, None)), &["bed.csv", advice]);
    }
}

#[test]
fn damaged_tables_give_finite_particles_or_a_line() {
    let dump = dump("xy xz yz\n0 3 1\n0 4 0\n-1 1 0", "xs ys zs", "0.25 0.5 0.75").repeat(2);
    for sample in [
        &dump,
        "id,x,y,r,v:0\n1,1,2,3,4\n2,1,2,3,4\nSum,2,4,6,8\n",
        "Bed\nx (mm);y;z;radius;note\n1,5;1;2;0,25;\"a;b\"\n;;\n2;1;2;1;é\n",
        "# x y vz\n1.5 2e3 \"4\"\n",
    ] {
        feed(sample.as_bytes(), 3000, |bytes| match parse(&String::from_utf8_lossy(&bytes)) {
            Ok(table) => assert!(table.rows.iter().all(|row| row.position.is_finite())),
            Err(why) => assert!(why.starts_with("line "), "{why}"),
        });
    }
}

#[test]
fn only_objects_have_rotations_and_only_particles_have_radii() {
    let text = "x,y,r,Rot X (rad),rz_deg,qx,qy,qz,qw\n1,2,3,0.5,90,,,,\n1,2,3,,,0,0,0.6,0.8\n";
    let objects = super::parse(text, MAX_ROWS, super::Subject::Object).unwrap();
    let [first, second] = objects.extras[..] else { panic!("{objects:?}") };
    assert!(first.angles.unwrap().distance(glam::DVec3::new(0.5f64.to_degrees(), 0.0, 90.0)) < 1e-12);
    assert_eq!((first.quaternion, second.angles, second.quaternion), (None, None, Some([0.0, 0.0, 0.6, 0.8])));
    assert!(objects.warnings[0].contains("ignoring \"r\"."));
    let particles = parse(text).unwrap();
    assert!(particles.extras.is_empty() && particles.warnings[0].contains("\"rz_deg\", \"qx\""));
    assert_refused(super::parse("x,y,qz,qw\n0,0,0,1", MAX_ROWS, super::Subject::Object), &["line 2", "qx"]);
}
