-- Checking all rows at once is far quicker than checking each as it is copied in.
SET LOCAL enable_seqscan = on;
ALTER TABLE plans ADD FOREIGN KEY (member) REFERENCES members;
ALTER TABLE tokens ADD FOREIGN KEY (member) REFERENCES members;
ALTER TABLE bookings ADD FOREIGN KEY (member) REFERENCES members;
ALTER TABLE bookings ADD FOREIGN KEY (series) REFERENCES series;
ALTER TABLE origins ADD FOREIGN KEY (booking) REFERENCES bookings;
ALTER TABLE packs ADD FOREIGN KEY (member) REFERENCES members;
ALTER TABLE packs ADD FOREIGN KEY (company) REFERENCES companies;
ALTER TABLE bookings ADD FOREIGN KEY (paid_by) REFERENCES companies;
ALTER TABLE draws ADD FOREIGN KEY (booking) REFERENCES bookings;
ALTER TABLE events ADD FOREIGN KEY (company) REFERENCES companies;
ALTER TABLE entries ADD FOREIGN KEY (paid_by) REFERENCES companies;
ALTER TABLE entries ADD FOREIGN KEY (member) REFERENCES members;
ALTER TABLE events ADD FOREIGN KEY (actor_member) REFERENCES members;
ALTER TABLE events ADD FOREIGN KEY (member) REFERENCES members;
ALTER TABLE events ADD FOREIGN KEY (booking) REFERENCES bookings;
SET LOCAL enable_seqscan = off;
