package reprise.simulator.natives;

import android.util.Xml;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.ContentHandler;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.XMLReader;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/** Parses with the JDK where {@link Xml} would use Expat, which is native. */
@Replaces("android.util.Xml")
public final class SaxParsing {
  private SaxParsing() {}

  public static void parse(String xml, ContentHandler handler) throws IOException, SAXException {
    parse(new StringReader(xml), handler);
  }

  public static void parse(Reader in, ContentHandler handler) throws IOException, SAXException {
    read(new InputSource(in), handler);
  }

  public static void parse(InputStream in, Xml.Encoding encoding, ContentHandler handler)
      throws IOException, SAXException {
    InputSource source = new InputSource(in);
    source.setEncoding(Members.get(encoding, "expatName"));
    read(source, handler);
  }

  private static void read(InputSource source, ContentHandler handler)
      throws IOException, SAXException {
    try {
      XMLReader reader = SAXParserFactory.newDefaultNSInstance().newSAXParser().getXMLReader();
      // Expat fetches no external entities.
      reader.setEntityResolver((id, location) -> new InputSource(new StringReader("")));
      reader.setContentHandler(handler);
      reader.parse(source);
    } catch (ParserConfigurationException e) {
      throw new SAXException(e);
    }
  }
}
