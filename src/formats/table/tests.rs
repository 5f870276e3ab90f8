use super::*;
use crate::text::damage::{assert_refused, feed};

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
        assert_refused(read_particle_table(&path), &["bed.csv", advice]);
    }
}

#[test]
fn damaged_tables_give_finite_particles_or_a_line() {
    for sample in ["Bed\nx (mm);y;z;radius;note\n1,5;1;2;0,25;\"a;b\"\n;;\n2;1;2;1;é\n", "# x y vz\n1.5 2e3 \"4\"\n"] {
        feed(sample.as_bytes(), 3000, |bytes| match parse(&String::from_utf8_lossy(&bytes)) {
            Ok(table) => assert!(table.rows.iter().all(|row| row.position.is_finite())),
            Err(why) => assert!(why.starts_with("line "), "{why}"),
        });
    }
}
